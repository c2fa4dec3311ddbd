//! Facts that keep a rule quiet, each beside the hazard that it must not hide.

mod arrivals;
mod clones;
mod consumers;
mod elements;
mod forms;
mod futures;
mod guards;
mod joins;
mod lengths;
mod listeners;
mod loading;
mod narrow_reasons;
mod options;
mod outcomes;
mod paths;
mod pointers;
mod reentry;
mod restarts;
mod rivals;
mod schedules;
mod stale_steps;
mod validators;
mod workers;
