//! Which instruction set computes the lanes.

use fearless_simd::{Level, Simd};

/// The instructions that the workers run on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SimdLevel {
    /// The scalar reference. The build for games leaves it out, to be smaller.
    #[cfg(not(sparkbox_runtime))]
    Scalar,
    Wide(Level),
}

impl SimdLevel {
    pub fn best() -> Self {
        Self::Wide(Level::new())
    }
}

#[cfg(not(sparkbox_runtime))]
impl SimdLevel {
    /// Every level that this processor has, with its name, the best last.
    pub fn available() -> Vec<(&'static str, Self)> {
        let best = Level::new();
        let levels: [(_, Option<Level>); _] = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("SSE2", best.as_sse2().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("SSE4.2", best.as_sse4_2().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("AVX2", best.as_avx2().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("AVX-512", best.as_avx512().map(Simd::level)),
            #[cfg(target_arch = "aarch64")]
            ("NEON", best.as_neon().map(Simd::level)),
        ];
        let wide = levels.into_iter().filter_map(|(name, level)| Some((name, Self::Wide(level?))));
        [("scalar", Self::Scalar)].into_iter().chain(wide).collect()
    }

    pub fn name(self) -> &'static str {
        let is_same_level = |other: Self| match (self, other) {
            (Self::Wide(a), Self::Wide(b)) => std::mem::discriminant(&a) == std::mem::discriminant(&b),
            (Self::Scalar, Self::Scalar) => true,
            _ => false,
        };
        Self::available().into_iter().find(|&(_, level)| is_same_level(level)).map_or("SIMD", |(name, _)| name)
    }
}

/// Runs `$body` with `$lanes` as the [`Lanes`](super::lanes::Lanes) of a [`SimdLevel`].
macro_rules! with_lanes {
    ($level:expr, $lanes:ident => $body:expr) => {
        match $level {
            #[cfg(not(sparkbox_runtime))]
            $crate::math::level::SimdLevel::Scalar => {
                let $lanes = $crate::math::lanes::Scalar;
                $body
            }
            $crate::math::level::SimdLevel::Wide(level) => fearless_simd::dispatch!(level, simd => {
                let $lanes = $crate::math::lanes::Wide(simd);
                $body
            }),
        }
    };
}

pub(crate) use with_lanes;
