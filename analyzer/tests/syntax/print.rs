//! Prints the lowered form compactly, without ranges. A local is `name#id`.

use sharecheck_analyzer::base::Symbol;
use sharecheck_analyzer::syntax::{
    Body, ExprId, ExprKind, Function, Generics, Item, ItemKind, LocalId, NamePath, Pat, PatId,
    StatementKind, TypeRef, Visibility,
};

use crate::invariants::children;

fn join<T>(
    list: impl IntoIterator<Item = T>,
    separator: &str,
    print: impl Fn(T) -> String,
) -> String {
    list.into_iter().map(print).collect::<Vec<_>>().join(separator)
}

fn flag(is_set: bool, text: &str) -> &str {
    if is_set { text } else { "" }
}

fn maybe<T>(value: Option<T>, print: impl FnOnce(T) -> String) -> String {
    value.map(print).unwrap_or_default()
}

pub fn path(path: &NamePath) -> String {
    let segments = join(path.segments.iter().enumerate(), "::", |(index, name)| {
        let args = maybe(path.args.as_ref().filter(|args| args.segment == index), |args| {
            let lifetimes = args.lifetimes.iter().map(|name| format!("'{name}"));
            let bindings =
                args.bindings.iter().map(|(name, value)| format!("{name}={}", ty(value)));
            let all = lifetimes.chain(args.types.iter().map(ty)).chain(bindings);
            format!("<{}>", join(all, ", ", |arg| arg))
        });
        format!("{name}{args}")
    });
    format!("{}{segments}", flag(path.global, "::"))
}

pub fn ty(written: &TypeRef) -> String {
    match written {
        TypeRef::Path(name) => path(name),
        TypeRef::Ref { mutable, lifetime, to } => {
            let lifetime = maybe(*lifetime, |name| format!("'{name} "));
            format!("&{lifetime}{}{}", flag(*mutable, "mut "), ty(to))
        }
        TypeRef::Ptr { mutable, to } => format!("*{}{}", flag(*mutable, "mut "), ty(to)),
        TypeRef::Slice(element) => format!("[{}]", ty(element)),
        TypeRef::Tuple(elements) => format!("({})", join(elements, ", ", ty)),
        TypeRef::Bounds(bounds) => format!("dyn {}", join(bounds, " + ", path)),
        TypeRef::Never => "!".to_owned(),
        TypeRef::Flag(flag) => flag.to_string(),
        TypeRef::Unknown => "?".to_owned(),
    }
}

fn generics(generics: &Generics) -> String {
    let lifetimes = generics.lifetimes.iter().map(|name| format!("'{name}"));
    let params = generics.params.iter().map(|param| {
        format!("{}{}", param.name, maybe(param.default.as_ref(), |it| format!("={}", ty(it))))
    });
    let bounds = generics.bounds.iter().map(|(name, bound)| format!("{name}: {}", path(bound)));
    let all = join(lifetimes.chain(params).chain(bounds), ", ", |part| part);
    if all.is_empty() { all } else { format!("<{all}>") }
}

fn visibility(visibility: Visibility) -> &'static str {
    match visibility {
        Visibility::Private => "",
        Visibility::Restricted => "crate ",
        Visibility::Public => "pub ",
    }
}

fn function(function: &Function) -> String {
    let body = maybe(function.body.as_ref(), |body| {
        format!(
            " {}{}",
            expr(body, body.root),
            join(items(&function.inner_items), "", |it| format!(" + {it}"))
        )
    });
    format!(
        "{}{}fn {}{}({}{}) {}{body}",
        flag(function.is_async, "async "),
        flag(function.is_unsafe, "unsafe "),
        function.name,
        generics(&function.generics),
        flag(function.has_self, "self: "),
        join(&function.params, ", ", ty),
        ty(&function.output),
    )
}

pub fn items(list: &[Item]) -> Vec<String> {
    list.iter().map(|it| format!("{}{}", visibility(it.visibility), item(&it.kind))).collect()
}

fn item(kind: &ItemKind) -> String {
    let members = |functions: &[Function]| {
        join(functions, "; ", |it| format!("{}{}", visibility(it.visibility), function(it)))
    };
    match kind {
        ItemKind::Function(declared) => function(declared),
        ItemKind::Adt(adt) => {
            let variants = join(&adt.variants, " | ", |variant| {
                let fields = join(&variant.fields, ", ", |field| {
                    format!("{}{}: {}", visibility(field.visibility), field.name, ty(&field.ty))
                });
                format!("{}({fields})", variant.name)
            });
            let keyword = if adt.is_enum { "enum" } else { "struct" };
            format!("{keyword} {}{} = {variants}", adt.name, generics(&adt.generics))
        }
        ItemKind::Impl(block) => format!(
            "impl{} {}{} [{}{}]",
            generics(&block.generics),
            maybe(block.trait_path.as_ref(), |name| format!("{} for ", path(name))),
            ty(&block.self_ty),
            join(&block.types, "", |it| format!("{}={}; ", it.name, ty(&it.ty))),
            members(&block.functions),
        ),
        ItemKind::Trait(declared) => format!(
            "trait {}{}{} [{}]",
            declared.name,
            generics(&declared.generics),
            join(&declared.supertraits, "", |name| format!(" : {}", path(name))),
            members(&declared.functions),
        ),
        ItemKind::Alias { name, generics: params, ty: value } => {
            format!("type {name}{} = {}", generics(params), ty(value))
        }
        ItemKind::Static(it) => format!("{:?} {}: {}", it.kind, it.name, ty(&it.ty)),
        ItemKind::Use { path: target, name } => {
            format!("use {} as {}", path(target), name.map_or("*", |name| name.as_str()))
        }
        ItemKind::ExternCrate { krate, name, .. } => format!("extern {krate} as {name}"),
        ItemKind::InlineModule { name, items: inner, .. } => {
            format!("mod {name} [{}]", items(inner).join("; "))
        }
        ItemKind::FileModule { name, link, .. } => format!("mod {name} -> {link}"),
        ItemKind::Include { link } => format!("include -> {link}"),
        ItemKind::Generated { .. } => "generated".to_owned(),
        ItemKind::MacroRules(definition) => format!("macro {}", definition.name),
        ItemKind::MacroCall { name } => format!("{name}!"),
    }
}

fn local(body: &Body, id: LocalId) -> String {
    format!("{}#{}", body.locals[id].name, id.index())
}

fn pat(body: &Body, id: PatId) -> String {
    let list = |pats: &[PatId], separator| join(pats, separator, |&id| pat(body, id));
    let named = |fields: &[(Symbol, PatId)]| {
        join(fields, ", ", |(name, id)| format!("{name}: {}", pat(body, *id)))
    };
    match &body.pats[id] {
        Pat::Wild => "_".to_owned(),
        Pat::Bind { local: id, by_ref, inner } => format!(
            "{}{}{}{}",
            flag(*by_ref, "ref "),
            flag(body.locals[*id].mutable, "mut "),
            local(body, *id),
            maybe(*inner, |inner| format!(" @ {}", pat(body, inner))),
        ),
        Pat::Variant { path: name, fields } => format!("{}({})", path(name), named(fields)),
        Pat::Tuple(fields) => format!("({})", named(fields)),
        Pat::Slice(pats) => format!("[{}]", list(pats, ", ")),
        Pat::Or(pats) => list(pats, " | "),
        Pat::Ref(inner) => format!("&{}", pat(body, *inner)),
        Pat::Typed(inner, written) => format!("{}: {}", pat(body, *inner), ty(written)),
        &Pat::Range { start, end, is_inclusive } => {
            let [start, end] = [start, end].map(|it| maybe(it, |id| pat(body, id)));
            format!("{start}..{}{end}", flag(is_inclusive, "="))
        }
        Pat::Text(text) => text.to_string(),
        Pat::Literal(literal) => format!("{literal:?}"),
    }
}

/// `(head children…)`, but for leaves and blocks.
pub fn expr(body: &Body, id: ExprId) -> String {
    let label = |label: &Option<Symbol>| maybe(*label, |name| format!("'{name}"));
    let kind = &body.exprs[id].kind;
    let head = match kind {
        ExprKind::Local(id) => return local(body, *id),
        ExprKind::Path(name) => return path(name),
        ExprKind::Literal(literal) => return format!("{literal:?}"),
        ExprKind::Unknown => return "?".to_owned(),
        ExprKind::Block(block) => {
            let statements = block.statements.iter().map(|statement| match statement.kind {
                StatementKind::Expr(id) => format!("{};", expr(body, id)),
                StatementKind::Let { pat: bound, value, otherwise } => format!(
                    "let {}{}{};",
                    pat(body, bound),
                    maybe(value, |id| format!(" = {}", expr(body, id))),
                    maybe(otherwise, |id| format!(" else {}", expr(body, id))),
                ),
            });
            let inside = join(statements.chain(block.tail.map(|id| expr(body, id))), " ", |it| it);
            return format!(
                "{}{}{{{inside}}}",
                label(&block.label),
                flag(block.is_unsafe, "unsafe")
            );
        }
        ExprKind::Field { name, .. } => format!(".{name}"),
        ExprKind::Method(call) => format!(".{}({})", call.name, join(&call.turbofish, ", ", ty)),
        ExprKind::Struct(it) => {
            format!("{}{{{}}}", path(&it.path), join(&it.fields, ",", |field| field.0.to_string()))
        }
        ExprKind::Repeat { vec, .. } => format!("{}repeat", flag(*vec, "vec-")),
        ExprKind::Range { start, inclusive, .. } => {
            format!("{}..{}", flag(start.is_some(), "from"), flag(*inclusive, "="))
        }
        ExprKind::Borrow { mutable, raw, .. } => {
            format!("&{}{}", flag(*raw, "raw"), flag(*mutable, "mut"))
        }
        ExprKind::Binary { op, .. } => format!("{op:?}"),
        ExprKind::Assign { compound, .. } => format!("{}=", flag(*compound, "op")),
        ExprKind::Cast { ty: target, .. } => format!("as {}", ty(target)),
        ExprKind::Let { pat: bound, .. } => format!("let[{}]", pat(body, *bound)),
        ExprKind::Matches { pat: bound, .. } => format!("matches[{}]", pat(body, *bound)),
        ExprKind::Match { arms, .. } => {
            format!("match[{}]", join(arms, "; ", |it| pat(body, it.pat)))
        }
        ExprKind::Select(arms) => {
            let pats =
                join(arms, "; ", |arm| arm.source.map_or("else".into(), |it| pat(body, it.0)));
            format!("select[{pats}]")
        }
        ExprKind::Loop { label: name, .. } => format!("loop{}", label(name)),
        ExprKind::While { label: name, .. } => format!("while{}", label(name)),
        ExprKind::For { label: name, pat: bound, .. } => {
            format!("for{}[{}]", label(name), pat(body, *bound))
        }
        ExprKind::Break { label: name, .. } => format!("break{}", label(name)),
        ExprKind::Continue { label: name } => format!("continue{}", label(name)),
        ExprKind::Closure(closure) | ExprKind::Async(closure) => format!(
            "{}{}|{}|{}[{}]",
            flag(matches!(kind, ExprKind::Async(_)), "async"),
            flag(closure.is_move, "move"),
            join(&closure.params, ", ", |&id| pat(body, id)),
            maybe(closure.output.as_ref(), ty),
            join(&closure.captures, " ", |&id| local(body, id)),
        ),
        ExprKind::Macro(call) => format!("{}!{}", call.name, flag(!call.parsed, "opaque")),
        ExprKind::Cfg { predicate, .. } => format!("cfg[{predicate}]"),
        _ => format!("{kind:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    };
    format!("({head}{})", join(children(kind), "", |id| format!(" {}", expr(body, id))))
}
