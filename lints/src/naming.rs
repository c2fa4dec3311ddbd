//! Every English word by which a rule reads intent from the user's names and documentation.

use sharecheck_analyzer::base::words::Words;

// What a function is for.

pub const CHANGING: Words = Words(
    "add append push insert put set store save record register unregister update upsert remove \
     delete clear reset take drain flush pop evict purge prune trim expire cleanup compact merge \
     extend enqueue dequeue submit schedule track subscribe unsubscribe attach detach apply commit \
     write emit publish send create init initialize ensure load reload refresh sync rebuild \
     process handle poll run tick step advance next consume fill mark move transfer swap replace \
     modify edit mutate mut start stop open close finish finalize acquire release alloc allocate \
     reserve intern log observe assign bind deliver connect disconnect join leave enter sort \
     reverse shuffle rotate dedup reorder normalize rebalance prioritize increment",
);
pub const READING: Words = Words(
    "get list peek all view show snapshot read find query inspect dump describe current copy \
     display fmt",
);
/// At the end of the name of a function that only measures.
pub const SIZE: Words = Words("count len length size");
/// A name that starts with one of these asks for something, and its other words say for what.
pub const ASKING: Words = Words(
    "get list peek all view show read find query inspect dump describe current display fmt print \
     render format is has count top first last latest oldest newest recent sorted ranked median",
);
/// Of those, the ones that can also name what a verb after them acts on, as in `list_add`.
pub const ASKING_OR_OWNER: Words = Words("list view query count display read");
pub const SHOWING: Words =
    Words("fmt serialize print show dump display log report render export describe list");
/// What follows one of these is a thing, as in `by_start_time`.
pub const PREPOSITION: Words = Words("by for of per since");
/// What follows one of these is another action, as in `get_or_insert`.
pub const CONJUNCTION: Words = Words("and or then");
pub const MUTABLE: Words = Words("mut");
/// Words of change that name a thing or a state as often, as in `open_orders`, or that are about
/// something else than the order of a list.
pub const CHANGING_OR_DESCRIBING: Words = Words(
    "open start stop load run log track record store schedule step tick mark write emit alloc \
     commit transfer process join",
);
pub const COMBINING: Words = Words("add append extend merge join fill");
pub const TAKING: Words =
    Words("take drain flush consume pop move transfer steal dequeue clear reset swap");
pub const REORDERING: Words = Words(
    "sort reverse shuffle rotate dedup reorder normalize rebalance prioritize arrange organize \
     compact optimize tidy",
);
/// These name a result as often as an action.
pub const RANKING: Words = Words("rank order");
pub const GIVING_ACCESS: Words =
    Words("lock locked write guard handle shared share mut borrow arc rc mutex");
pub const GETTER_PREFIX: &str = "get_";
pub const CHECKING: Words =
    Words("validate validated check checked verify ensure require assert admit sanitize");
pub const DECODING: Words = Words("decode parse deserialize");
/// The methods in which a type works through its own states.
pub const STEPPING_OWN_STATE: Words = Words("drop poll");
/// The two calls of a lock without a guard, as whole names.
pub const RAW_LOCK: Words = Words("lock");
pub const RAW_UNLOCK: Words = Words("unlock");

// Copies and sharing.

pub const INDEPENDENT_COPY: Words = Words("snapshot fork checkpoint");
pub const BUILDER: Words = Words("builder");
pub const DEEP: Words = Words("deep");
pub const COPYING: Words = Words("copy clone");
pub const FIELD_SHARED_ON_PURPOSE: Words = Words(
    "cache caches cached counter counters count metrics stats statistics shared global pool \
     registry interner logger accumulator",
);
pub const DOCUMENTED_AS_SHARED: Words =
    Words("share shares shared sharing handle shallow cheap cheaply");
pub const SHARING: Words = Words("share shares shared sharing");
/// Documentation with one of these says that others get at the data itself.
pub const DIRECT_ACCESS: Words = Words("directly mutable mutably mutate guard locks");
pub const DIRECT: Words = Words("direct");
pub const ACCESS: Words = Words("access");
pub const HANDLE: Words = Words("handle");
/// Before `handle`, these make it a noun.
pub const HANDLE_QUALIFIER: Words = Words("a the its new cloned cloneable cheap");
pub const LIVE: Words = Words("live");
pub const LIVE_THING: Words = Words("view handle reference access");
pub const NEGATION: Words = Words("not never no nobody without t");
pub const PROMISING_A_COPY: Words = Words("copy copies snapshot");
pub const SHARED_TYPE: Words = Words("shared handle");
pub const POINTER_TYPE: Words = Words("ref ptr");

// Optional data.

pub const SPEC: Words = Words("spec");
/// Not a word, so that it also ends `HTTPSpec`.
pub const SPEC_TYPE_SUFFIX: &str = "Spec";
pub const GIVING_UP: Words = Words("fail bail abort throw raise return fatal die exit reject");
/// At the end of the name of a package.
pub const GENERATOR: Words = Words("gen codegen generator");
/// The methods that two paths of a shutdown may both call.
pub const STOPPING: Words = Words("stop shutdown close");

/// What an empty value is no stand-in for.
pub const IDENTIFYING: Words = Words(
    "id uid uuid name key path port address addr url uri host token secret password hash digest \
     checksum signature cert certificate",
);
/// In a function that finds faults, `None` says that all is well.
pub const FAULT: Words = Words(
    "validate check verify error errors err fault failure problem violation reject rejection \
     deny denial",
);

// Tasks and connections.

pub const DIALLING: Words = Words("connect reconnect dial");
pub const CONNECTING: Words = Words("connect reconnect");
pub const CONNECTING_AGAIN: Words = Words("reconnect");
pub const EVENT_HANDLER: Words = Words("on handle");
pub const CONNECTION_STATE: Words = Words("connected running active started");
pub const TAKING_AN_ITEM: Words = Words("accept recv receive next pop incoming");
pub const SHUTDOWN_SIGNAL: Words = Words("shutdown");
pub const SHUTTING_DOWN: Words = Words("shutdown stop close drop terminate");

// Test support, and accepted hazards.

/// These also occur in the names of products.
pub const TEST: Words = Words("test tests testing");
/// In documentation. A `test` alone is as often what a product runs or stores.
pub const TESTS_AS_USERS: Words = Words("tests testing");
/// At either end of the name of a package.
pub const TEST_SUITE: Words = Words("tests e2e testsuite fuzz");
/// As the whole name of a folder that packages lie in.
const FOR_TESTS: Words = Words("test testing testsuite e2e fuzzers");
const FUZZING: Words = Words("fuzz");
const FOR_DEVELOPERS: Words = Words("samples bench benches benchmark benchmarks xtask");
const EXAMPLES: Words = Words("examples");
const SUPPORTING: Words = Words(
    "util utils utilities helper helpers support common harness fixture fixtures kit doubles only",
);
const KINDS_OF_TEST: Words = Words("functional integration unit e2e system slow");
pub const INTEGRATION: Words = Words("integration e2e");
const TEST_SUPPORT: Words = Words(
    "testutil testutils testhelper testhelpers testsupport testkit testlib testexport testonly",
);
const MOCK: Words = Words("mock mocks");
/// Only as a whole name, since `fake_dns` is a feature of a proxy.
const FAKE: Words = Words("fake fakes");
pub const PANICS_HEADING: Words = Words("panics panic");
pub const SETTING_UP: Words = Words("init initialize setup");
pub const POISONING: Words = Words("poison poisoned poisoning");

/// Such as `testing` or `fuzz-targets`.
pub fn is_folder_of_tests(folder: &str) -> bool {
    FOR_TESTS.include(folder) || FUZZING.start(folder)
}

/// Of a folder that packages lie in, such as `benches` or `plugin_examples`.
pub fn is_for_developers(folder: &str) -> bool {
    FOR_DEVELOPERS.include(folder) || EXAMPLES.end(folder)
}

/// As the feature `integration-tests` is.
pub fn is_for_tests(name: &str) -> bool {
    TEST.include(name) || TEST.occur_in(name) && KINDS_OF_TEST.occur_in(name)
}

/// As `set_clock_for_testing` does. A test runner has its `wait_for_test` and `scan_for_tests`.
pub fn names_function_for_tests(name: &str) -> bool {
    name.ends_with("_for_testing")
}

/// As `codec-integration-test` does. A `system-test` or a `unit-test-runner` may be a product.
pub fn names_kind_of_test(name: &str) -> bool {
    TEST.end(name) && INTEGRATION.occur_in(name)
}

/// Whether the name of a module, a feature or a package leaves no doubt.
pub fn is_for_test_support(name: &str) -> bool {
    TEST.occur_in(name) && SUPPORTING.occur_in(name)
        || TEST_SUPPORT.occur_in(name)
        || MOCK.start(name)
        || MOCK.end(name)
        || FAKE.include(name)
}

/// How documentation warns that a callback must not come back in.
pub const WARNING_OF_REENTRY: Words = Words(
    "deadlock deadlocks deadlocking deadlocked reentrant reentrantly reentrancy locked held holds \
     holding",
);
pub const LOCKING_IN_PROSE: Words = Words("lock locks locked mutex deadlock deadlocks");
pub const ONE_FOR_ALL: Words = Words("global globally");
pub const CLONES: Words = Words("clone clones cloned copies");
/// How a trait is named whose methods only tell of what has happened.
pub const LISTENING: Words =
    Words("listener observer callback callbacks hook hooks subscriber watcher notifier delegate");
pub const ORDERED: Words = Words("sorted ordered order ascending descending");
