//! Generated programs that hand constants, flags, variants and optional guards through several
//! calls. sharecheck reports those that conflict on some input when run.

use fastrand::Rng;

use crate::forms::{Verdict, judge};
use crate::support::assert_none;

const PROGRAMS: usize = 400;
const CALL_DEPTH: usize = 3;
/// Every combination of the three bits that a program does not know.
const INPUTS: usize = 8;

const ITEMS: &str = "#[derive(Clone, Copy, PartialEq, Default)] enum Mode { A, #[default] B, C }
#[derive(Clone, Copy, Default)] struct Options { fast: bool, mode: Mode }
impl Mode { fn is_last(self) -> bool { match self { Mode::C => true, _ => false } } }
impl Options { fn is_slow(&self) -> bool { if self.fast { return false; } !self.mode.is_last() } }
const USUAL: &str = \"on\";
const SECOND_BIT: usize = 1 << 1;
type Guard<'a> = std::sync::MutexGuard<'a, usize>;";
const PARAMS: &str = "m: &Mutex<usize>, a: bool, b: bool, mode: Mode, count: usize, \
    job: Option<Mode>, options: &Options, name: &str";

/// Each `$T` is a test, and `$P` goes on to the next call or to the lock.
const GATES: [&str; 15] = [
    "$P;",
    "if $T { $P; }",
    "if $T { return; } $P;",
    "if $T { same(&0); } else { $P; }",
    "if $T || $T { $P; }",
    "if $T && $T { return; } $P;",
    "if $T { if $T { return; } same(&0); } $P;",
    "let wanted = $T; if wanted { $P; }",
    "let wanted = if $T { Mode::A } else { Mode::B }; if wanted == Mode::B { $P; }",
    "match mode { Mode::A => {} Mode::B => return, Mode::C => { same(&0); } } $P;",
    "match mode { Mode::A | Mode::C => { $P; } _ => {} }",
    "match mode { Mode::B if $T => {} _ => { $P; } }",
    "match (a, job) { (true, Some(Mode::A)) => {} _ => { $P; } }",
    "let Some(mode) = job else { return }; $P;",
    "match count { 0 => {} 1 | 2 => { $P; } _ => {} }",
];

/// A value changes before it is tested or passed on. Where the change cannot be followed, a
/// conflict must still be reported, if only with `--pedantic`.
const CHANGES: [&str; 24] = [
    "if !name.is_empty() { $P; }",
    "if name.trim_start_matches(['n', 'o']).is_empty() { $P; }",
    "let all = &[a, b]; if all[2..].is_empty() { $P; }",
    "let mut all = vec![]; if $T { all.push(a); } if !all.is_empty() { $P; }",
    "let name = name.trim_start_matches('n'); if name == \"on\" { $P; }",
    "let name = &name[name.len() - 2..]; if name == \"on\" { $P; }",
    "let mut a = a; flip(&mut a); $G",
    "let mut a = a; if $T { a = !a; } $G",
    "let mut a = a; let c = $T; let mut set = || a = true; if c { set(); } $G",
    "let mut a = a; [0].iter().for_each(|_| a = !a); $G",
    "let mut a = a; for _ in 0..2 { (|| { $G })(); a = !a; }",
    "let mut own = *options; own.fast = !own.fast; let options = &own; $G",
    "let mut own = *options; for _ in 0..2 { let options = &own; (|| { $G })(); own.mode = $V; }",
    "let mut own = *options; let a = own.fast; own.fast = $F; $G",
    "let mut job = job; let old = job.take(); let a = old.is_some(); $G",
    "let job = job.filter(|_| $T); $G",
    "let job = job.and_then(|_| Some($V)); $G",
    "let mut a = a; let mut b = b; std::mem::swap(&mut a, &mut b); $G",
    "let options = &Options::with($F).in_mode($V); $G",
    "let options = &Options::with($F).toggled_if($T); $G",
    "let mut own = Options::with($F); flip(&mut own.fast); let options = &own; $G",
    "let options = &options.in_mode($V).toggled_if($F); $G",
    "if demand($F, $V).is_err() { $P; }",
    "let Err(()) = demand($T, $V) else { return }; $P;",
];
const CHANGE_HELPERS: &str = "fn flip(flag: &mut bool) { *flag = !*flag; }
impl Options {
    fn with(fast: bool) -> Self { Self { fast, mode: Mode::A } }
    fn in_mode(mut self, mode: Mode) -> Self { self.mode = mode; self }
    fn toggled_if(mut self, toggles: bool) -> Self { if toggles { flip(&mut self.fast); } self }
}
fn demand(is_strict: bool, mode: Mode) -> Result<(), ()> {
    if !is_strict { return Ok(()); }
    (mode == Mode::A).then_some(()).ok_or(())?;
    Ok(())
}";

/// How the first function comes to hold the lock.
const HOLDS: [&str; 9] = [
    "let g = m.lock().unwrap(); $G",
    "let g = m.lock().unwrap(); if $T { drop(g); } $G",
    "let g = m.lock().unwrap(); match mode { Mode::B => drop(g), Mode::A => {} Mode::C => {} } $G",
    "let g = if $T { Some(m.lock().unwrap()) } else { None }; $G",
    "let g = if $T { Some(m.lock().unwrap()) } else { None }; let a = g.is_some(); $G",
    "let (mut g, mut b) = (None, false); if $T { g = Some(m.lock().unwrap()); b = true; } $G",
    "let g = lock_if(m, $T); $G",
    "let g = if $T { Some(m.lock().unwrap()) } else { None }; lend(m, g.as_ref());",
    "let mut g = Some(m.lock().unwrap()); pause(m, &mut g, $T); $G",
];
const GUARD_HELPERS: &str = "
fn lock_if(m: &Mutex<usize>, wanted: bool) -> Option<Guard<'_>> {
    if wanted { Some(m.lock().unwrap()) } else { None }
}
fn lend(m: &Mutex<usize>, held: Option<&Guard<'_>>) { use_or_lock(m, held) }
fn use_or_lock(m: &Mutex<usize>, held: Option<&Guard<'_>>) { if held.is_none() { probe(m); } }
fn pause<'a>(m: &'a Mutex<usize>, held: &mut Option<Guard<'a>>, is_long: bool) {
    if is_long { *held = None; probe(m); }
}";

const FLAGS: [&str; 7] = ["true", "false", "a", "b", "!a", "!b", "options.fast"];
const MODES: [&str; 5] = ["Mode::A", "Mode::B", "Mode::C", "mode", "options.mode"];
const OPTIONS: [&str; 4] = [
    "options",
    "&Options { fast: $F, mode: $V }",
    "&Options { fast: $F, ..Options::default() }",
    "&Options::default()",
];
const NAMES: [&str; 4] = ["\"on\"", "\"non\"", "USUAL", "name"];
const TESTS: [&str; 19] = [
    "name == \"on\"",
    "!matches!(name, \"on\")",
    "a",
    "!a",
    "b",
    "!b",
    "mode == Mode::A",
    "Mode::B != mode",
    "matches!(mode, Mode::B | Mode::C)",
    "count == 0",
    "count != 2",
    "count & 1 != 0",
    "count & SECOND_BIT == 0",
    "matches!(count, 1..=SECOND_BIT)",
    "job.is_some()",
    "job == None",
    "matches!(job, Some(Mode::C))",
    "options.fast",
    "options.mode == Mode::C",
];
/// Only in callees, as a guard's own condition is settled before any predicate can be read.
const PREDICATE_GATES: [&str; 3] =
    ["if mode.is_last() { $P; }", "if options.is_slow() { $P; }", "if !options.is_slow() { $P; }"];

struct Generator {
    rng: Rng,
    has_changes: bool,
    /// How many functions lie above the one that holds the lock.
    callers: usize,
}

impl Generator {
    fn pick(&mut self, choices: &[&str]) -> String {
        let choice = *self.rng.choice(choices).unwrap();
        self.fill(choice)
    }

    fn fill(&mut self, template: &str) -> String {
        let Some((before, rest)) = template.split_once('$') else { return template.to_owned() };
        let (hole, after) = rest.split_at(1);
        let part = match hole {
            "T" => self.pick(&TESTS),
            "F" => self.pick(&FLAGS),
            "V" => self.pick(&MODES),
            "N" => self.pick(&["0", "1", "2", "1 | SECOND_BIT", "count"]),
            "J" => self.pick(&["None", "Some($V)", "job"]),
            "O" => self.pick(&OPTIONS),
            "W" => self.pick(&NAMES),
            "G" => self.pick(&GATES),
            _ => format!("${hole}"),
        };
        format!("{before}{part}{}", self.fill(after))
    }

    fn program(&mut self) -> String {
        let depth = self.rng.usize(self.callers..=CALL_DEPTH);
        let mut text = format!("{ITEMS}\n{CHANGE_HELPERS}{GUARD_HELPERS}\n");
        for level in 0..=depth {
            let body = match level {
                _ if level == self.callers => self.pick(&HOLDS),
                _ if self.has_changes => self.pick(&CHANGES),
                _ if self.rng.u8(..5) == 0 => self.pick(&PREDICATE_GATES),
                _ => self.pick(&GATES),
            };
            let next = match level < depth {
                true => self.fill(&format!("f{}(m, $F, $F, $V, $N, $J, $O, $W)", level + 1)),
                false => "probe(m)".to_owned(),
            };
            text += &format!("fn f{level}({PARAMS}) {{ {} }}\n", body.replace("$P", &next));
        }
        text + "pub fn run(input: usize) {
    let modes = [Mode::A, Mode::B, Mode::C];
    let jobs = [None, Some(Mode::A), Some(Mode::B), Some(Mode::C)];
    let (a, b, fast) = (input & 1 != 0, input & 2 != 0, input & 4 != 0);
    for mode in modes { for count in 0..4 { for job in jobs { for other in modes {
        for name in [\"on\", \"non\"] {
            f0(&Mutex::new(0), a, b, mode, count, job, &Options { fast, mode: other }, name);
        }
    } } } }
}"
    }
}

/// The programs that are missed, and those that are reported in vain.
fn disagreements(seed: u64, has_changes: bool, callers: usize) -> [Vec<String>; 2] {
    let mut generator = Generator { rng: Rng::with_seed(seed), has_changes, callers };
    let programs: Vec<_> = (0..PROGRAMS).map(|_| generator.program()).collect();
    let verdicts = judge(2021, &programs, INPUTS);
    let conflicting = verdicts.iter().filter(|verdict| verdict.conflicts).count();
    assert!((PROGRAMS / 4..PROGRAMS * 3 / 4).contains(&conflicting), "lopsided: {conflicting}");
    let is_reported = |it: &Verdict| it.reported || has_changes && it.reported_if_pedantic;
    [true, false].map(|conflicts| {
        let wrong = programs.iter().zip(&verdicts);
        let wrong =
            wrong.filter(|(_, it)| it.conflicts == conflicts && is_reported(it) != conflicts);
        let own_part = |program: &str| {
            let lines = program.lines().filter(|line| line.contains(PARAMS));
            lines.map(|line| line.replace(PARAMS, "…") + "\n").collect::<String>()
        };
        let mut wrong: Vec<_> = wrong.map(|(program, _)| own_part(program)).collect();
        wrong.sort_by_key(String::len);
        wrong
    })
}

#[test]
fn findings_agree_with_execution_on_which_paths_can_run() {
    let [missed, false_alarms] = disagreements(1, false, 0);
    assert_none(&missed);
    assert_none(&false_alarms);
}

#[test]
fn a_value_that_changes_rules_out_no_conflict() {
    for callers in [0, 1] {
        let [missed, _] = disagreements(2, true, callers);
        assert_none(&missed);
    }
}

#[test]
fn a_conflict_is_reported_if_the_callers_of_its_function_lead_there() {
    let [missed, false_alarms] = disagreements(3, false, 1);
    assert_none(&missed);
    assert_none(&false_alarms);
}
