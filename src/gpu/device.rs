//! Finds an adapter, opens its device, and keeps the device's faults for the caller to ask about.

use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::UVec2;

use super::pipeline::PICTURE_FORMAT;

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum GpuError {
    #[error(
        "no graphics adapter was found. Install your GPU's driver, or Mesa's software one \
         (on Debian and Ubuntu: apt-get install mesa-vulkan-drivers libvulkan1)"
    )]
    NoAdapter,
    #[error("{adapter} lacks {feature}, which sparkbox draws with; try another backend, as in WGPU_BACKEND=vulkan")]
    Lacks { adapter: String, feature: &'static str },
    #[error("{adapter} can draw at most {most} particles, not {asked}; ask for fewer")]
    TooManyParticles { adapter: String, most: usize, asked: usize },
    #[error("{adapter} can draw at most {most} pixels a side, not {}x{}; pass a smaller --size", size.x, size.y)]
    TooLarge { adapter: String, most: u32, size: UVec2 },
    #[error("the graphics device is out of memory; ask for fewer particles or a smaller size")]
    OutOfMemory,
    #[error("the graphics device was lost: {0}")]
    Lost(String),
    #[error("the graphics device failed: {0}")]
    Failed(String),
}

#[derive(Clone)]
pub(crate) struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// The optional capabilities that older adapters may lack.
    pub abilities: wgpu::DownlevelFlags,
    pub features: wgpu::Features,
    pub device_type: wgpu::DeviceType,
    /// The first fault. Later ones mostly follow from it.
    fault: Arc<OnceLock<GpuError>>,
}

impl Gpu {
    pub fn headless() -> Result<Self, GpuError> {
        Self::open(&wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()), None)
    }

    /// Opens the preferred adapter. If that fails, it opens the first other one that works, and tries software adapters
    /// last.
    pub fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self, GpuError> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let preferred = pollster::block_on(instance.request_adapter(&options)).map_err(|_| GpuError::NoAdapter)?;
        let tried = preferred.get_info();
        let error = match Self::on(preferred) {
            Ok(gpu) => return Ok(gpu),
            Err(error) => error,
        };
        let mut others = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        others.retain(|other| other.get_info() != tried && surface.is_none_or(|it| other.is_surface_supported(it)));
        others.sort_by_key(|other| other.get_info().device_type == wgpu::DeviceType::Cpu);
        for other in others {
            if let Ok(gpu) = Self::on(other) {
                log::warn!("drawing with {gpu}, not with {} on {:?}, because {error}", tried.name, tried.backend);
                return Ok(gpu);
            }
        }
        Err(error)
    }

    fn on(adapter: wgpu::Adapter) -> Result<Self, GpuError> {
        if let Some(feature) = missing_feature(&adapter) {
            return Err(GpuError::Lacks { adapter: adapter.get_info().name, feature });
        }
        let mut wanted = wgpu::Features::TIMESTAMP_QUERY;
        // Shaders read mapped buffers only if memory is shared. A discrete GPU would fetch each word over the bus,
        // which is slower than copying them all first.
        let shares_memory =
            matches!(adapter.get_info().device_type, wgpu::DeviceType::Cpu | wgpu::DeviceType::IntegratedGpu);
        wanted.set(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS, shares_memory);
        let features = wanted & adapter.features();
        let descriptor = wgpu::DeviceDescriptor {
            required_features: features,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| GpuError::Failed(error.to_string()))?;

        let fault = Arc::new(OnceLock::new());
        let on_error = fault.clone();
        let on_loss = fault.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => GpuError::OutOfMemory,
                other => GpuError::Failed(other.to_string()),
            });
        }));
        device.set_device_lost_callback(move |reason, message| {
            on_loss.get_or_init(|| GpuError::Lost(format!("{reason:?} {message}").trim().into()));
        });
        let gpu = Self {
            abilities: adapter.get_downlevel_capabilities().flags,
            features,
            device_type: adapter.get_info().device_type,
            adapter,
            device,
            queue,
            fault,
        };
        log::info!("drawing with {gpu}");
        Ok(gpu)
    }

    pub fn check(&self) -> Result<(), GpuError> {
        match self.fault.get() {
            Some(fault) => Err(fault.clone()),
            None => Ok(()),
        }
    }

    pub fn check_size(&self, size: UVec2) -> Result<(), GpuError> {
        let most = self.largest_side();
        if size.max_element() > most {
            Err(GpuError::TooLarge { adapter: self.to_string(), most, size })
        } else {
            Ok(())
        }
    }

    pub fn largest_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    /// Whether drawing runs on the same cores as the workers.
    pub fn is_software(&self) -> bool {
        self.device_type == wgpu::DeviceType::Cpu
    }

    /// A low estimate of how many pixels of sprites it blends in a second.
    pub fn fill_rate(&self) -> f32 {
        match self.device_type {
            wgpu::DeviceType::Cpu => 1e8,
            wgpu::DeviceType::DiscreteGpu => 2e10,
            _ => 2e9,
        }
    }

    pub fn has_compute(&self) -> bool {
        let needed = wgpu::DownlevelFlags::COMPUTE_SHADERS | wgpu::DownlevelFlags::FRAGMENT_STORAGE;
        self.abilities.contains(needed)
    }

    /// Whether shaders can read a buffer that the workers have written, without a copy.
    pub fn reads_mapped_buffers(&self) -> bool {
        self.features.contains(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS)
    }

    /// Blocks until one submission, or all so far, is done.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<(), GpuError> {
        loop {
            let polled =
                self.device.poll(wgpu::PollType::Wait { submission_index: submission_index.clone(), timeout: None });
            self.check()?;
            match polled {
                Ok(_) => return Ok(()),
                // On GL even a wait with no limit ends after 2.1 s.
                Err(wgpu::PollError::Timeout) => {}
                Err(error) => return Err(GpuError::Failed(error.to_string())),
            }
        }
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let info = self.adapter.get_info();
        write!(f, "{} on {:?}", info.name, info.backend)
    }
}

fn missing_feature(adapter: &wgpu::Adapter) -> Option<&'static str> {
    let picture = adapter.get_texture_format_features(PICTURE_FORMAT);
    let can_blend = picture.allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
        && picture.flags.contains(wgpu::TextureFormatFeatureFlags::BLENDABLE);
    if !adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::VERTEX_STORAGE) {
        Some("storage buffers in vertex shaders")
    } else if !can_blend {
        Some("blending into half-float textures")
    } else {
        None
    }
}
