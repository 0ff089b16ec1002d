//! The execution context of a kernel: a SIMD level and a cancellation flag.

use std::sync::atomic::{AtomicBool, Ordering};

use pulp::{Arch, Simd, WithSimd};

/// The kernel was cancelled before it had a result.
#[derive(Debug, PartialEq)]
pub struct Cancelled;

pub type KernelResult<T> = Result<T, Cancelled>;

#[derive(Clone, Copy, Debug)]
pub enum SimdLevel {
    Native(Arch),
    /// Sixteen lanes in plain Rust, so that every machine tests the vector width of AVX-512.
    #[cfg(test)]
    Emulated,
}

impl SimdLevel {
    /// The levels that this machine supports, with their names, fastest last.
    pub fn available() -> Vec<(&'static str, SimdLevel)> {
        let mut levels = vec![("scalar", Arch::Scalar)];
        #[cfg(target_arch = "x86_64")]
        {
            levels.extend(pulp::x86::V3::try_new().map(|simd| ("avx2", Arch::V3(simd))));
            levels.extend(pulp::x86::V4::try_new().map(|simd| ("avx512", Arch::V4(simd))));
        }
        #[cfg(target_arch = "aarch64")]
        levels.extend(pulp::aarch64::Neon::try_new().map(|simd| ("neon", Arch::Neon(simd))));
        levels.into_iter().map(|(name, arch)| (name, SimdLevel::Native(arch))).collect()
    }
}

pub struct Runtime {
    level: SimdLevel,
    cancelled: AtomicBool,
}

impl Runtime {
    pub fn new(level: SimdLevel) -> Self {
        Self { level, cancelled: AtomicBool::new(false) }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Kernels call this between units of work that take at most a few milliseconds.
    pub(crate) fn check_cancelled(&self) -> KernelResult<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// Runs `kernel` compiled for this level. Only code inlined into it uses the instruction set.
    pub(crate) fn dispatch<Kernel: WithSimd>(&self, kernel: Kernel) -> Kernel::Output {
        match self.level {
            SimdLevel::Native(arch) => arch.dispatch(kernel),
            #[cfg(test)]
            SimdLevel::Emulated => Simd::vectorize(pulp::Scalar512b, kernel),
        }
    }
}

/// Returns one bit for each lane whose sign bit is clear.
#[inline(always)]
pub(crate) fn mask_non_negative<S: Simd>(simd: S, vector: S::f32s) -> u32 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = (&simd as &dyn std::any::Any).downcast_ref::<pulp::x86::V3>() {
        return !avx2.avx._mm256_movemask_ps(bytemuck::cast(vector)) as u32 & 0xff;
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = (&simd as &dyn std::any::Any).downcast_ref::<pulp::x86::V4>() {
        return u32::from(!avx512.avx512dq._mm512_movepi32_mask(bytemuck::cast(vector)));
    }
    let words = simd.transmute_u32s_f32s(vector);
    let words: &[u32] = bytemuck::cast_slice(std::slice::from_ref(&words));
    words.iter().enumerate().fold(0, |bits, (lane, word)| bits | ((!word >> 31) << lane))
}

/// Starts loading `values` into the cache, without blocking.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(crate) fn prefetch<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        let bytes = values.as_ptr_range();
        let mut cache_line = bytes.start.cast::<i8>().map_addr(|address| address & !63);
        while cache_line < bytes.end.cast() {
            sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(cache_line);
            cache_line = cache_line.wrapping_add(64);
        }
    }
}

/// Yields the indices of the set bits, lowest first.
#[inline(always)]
pub(crate) fn iterate_set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        index
    })
}
