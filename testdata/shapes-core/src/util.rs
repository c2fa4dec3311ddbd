//! Helpers that are harmless until they are given shared data.

pub fn percentile(samples: &mut [u64], percent: usize) -> Option<u64> {
    ascending(samples);
    samples.get(samples.len() * percent / 100).copied()
}

fn ascending(samples: &mut [u64]) {
    samples.sort_unstable();
}

pub fn put_u32(out: &mut Vec<u8>, value: u32) {
    out.extend_from_slice(&value.to_be_bytes());
}

/// # Safety
/// `value` must stay alive and unchanged for `'long`.
pub unsafe fn prolong<'long, T: ?Sized>(value: &T) -> &'long T {
    unsafe { &*(value as *const T) }
}

pub fn die(reason: &str) -> ! {
    eprintln!("{reason}");
    std::process::exit(2)
}
