#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| driftgate::properties::prefilter_changes_nothing(text));
