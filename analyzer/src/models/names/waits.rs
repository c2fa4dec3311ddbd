//! What the calls that wait for another thread are called.

use super::Names;

/// The call that the flow makes of an `.await` on a task's handle.
pub const AWAIT: &str = "await";
pub const BLOCK_ON: &str = "block_on";
pub const NOTIFIED: &str = "notified";
pub const NOTIFYING: Names = Names(&["notify_"]);
/// Those that give a future of a type that the tables do not name.
pub const AWAITED_WAITS: Names = Names(&["notified", "join_next", "join_next_with_id", "join_all"]);
/// How the names start of the calls on a channel or a handle that return at once.
pub const NEVER_WAITING: Names =
    Names(&["try_", "poll_", "is_finished", "unbounded_send", "start_send", "force_send", "drain"]);
/// The words in a name that say that the wait ends by itself.
pub const TIME_LIMITS: Names = Names(&["timeout", "deadline", "for", "until"]);
pub const SCOPES: Names = Names(&["scope", "scope_fifo", "in_place_scope", "in_place_scope_fifo"]);
/// Those that are given a capacity make a bounded channel.
pub const CHANNEL_MAKERS: Names =
    Names(&["channel", "sync_channel", "bounded", "unbounded", "unbounded_channel"]);
pub const IS_FINISHED: &str = "is_finished";
/// By which code asks which thread or task it is on.
pub const OWN_IDENTITY: Names = Names(&["current", "try_id"]);
/// How the names start of calls whose failure lies with the system or the type, and not the value.
pub const FAILING_WHATEVER_THE_INPUT: Names = Names(&[
    "set_nonblocking",
    "set_nodelay",
    "set_read_timeout",
    "set_write_timeout",
    "spawn",
    "to_string",
    "to_value",
    "to_vec",
]);
/// The calls on a task's handle, or on a list or set of them, that let none go unjoined.
pub const KEEPING_EVERY_TASK: Names = Names(&[
    "new",
    "with_capacity",
    "spawn",
    "spawn_blocking",
    "unwrap",
    "expect",
    "push",
    POP,
    "map",
    "collect",
    "len",
    "is_empty",
    "into_iter",
    "iter_mut",
    "enumerate",
    "rev",
    "for_each",
    "sum",
    "count",
    "join",
    "join_next",
    "join_all",
    "try_join_all",
]);
pub const TAKING_EVERY_ITEM: Names = Names(&["for_each", "count"]);
pub const SUM: &str = "sum";
pub const DRAIN: &str = "drain";
pub const PUSH: &str = "push";
pub const POP: &str = "pop";
pub const JOIN_ALL: &str = "join_all";
pub const TRY_JOIN_ALL: &str = "try_join_all";
pub const JOIN_NEXT: &str = "join_next";
pub const READING_A_LINE: Names = Names(&["read_line", "read_until"]);
/// tower-lsp polls all the methods of this trait in its one `serve` future.
pub const HANDLERS_OF_ONE_TASK: &str = "LanguageServer";
pub const FILLING_IF_MISSING: Names =
    Names(&["or_insert_with", "or_insert_with_key", "get_or_insert_with"]);

/// The adaptors of a future or a result whose closure is given its error.
pub const SEEING_THE_ERROR: Names =
    Names(&["map", "then", "map_err", "inspect_err", "or_else", "unwrap_or_else"]);
/// Whether a method of a text that fails without a pattern succeeds once a test has found that.
pub fn can_cut(test: &str, cut: &str) -> bool {
    match cut {
        "strip_prefix" => test == "starts_with",
        "strip_suffix" => test == "ends_with",
        "split_once" | "rsplit_once" | "find" | "rfind" => {
            ["starts_with", "ends_with", "contains"].contains(&test)
        }
        _ => false,
    }
}
