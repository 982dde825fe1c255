//! The wgpu descriptors that every pass would otherwise spell out.

use glam::UVec2;
use wgpu::{
    BindingResource, BindingType, BufferUsages, Device, ShaderStages, TextureFormat, TextureUsages, TextureView,
};

use crate::effect::sprite::Image;

/// The picture before tone mapping, and its bloom.
pub(super) const PICTURE_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// A uniform buffer holds at least one `vec4`.
pub(super) const LEAST_UNIFORM_BYTES: usize = 16;
/// Two triangles, drawn without an index buffer.
pub(super) const VERTICES_PER_QUAD: u32 = 6;

pub(super) const COLOR_WGSL: &str = include_str!("../../shaders/color.wgsl");
pub(super) const SCREEN_WGSL: &str = include_str!("../../shaders/screen.wgsl");

pub(super) const TEXTURE: BindingType = BindingType::Texture {
    sample_type: wgpu::TextureSampleType::Float { filterable: true },
    view_dimension: wgpu::TextureViewDimension::D2,
    multisampled: false,
};
pub(super) const SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
pub(super) const UNIFORM: BindingType = buffer_binding(wgpu::BufferBindingType::Uniform, false);
pub(super) const STORAGE: BindingType = buffer_binding(wgpu::BufferBindingType::Storage { read_only: true }, false);

pub(super) const fn buffer_binding(ty: wgpu::BufferBindingType, has_dynamic_offset: bool) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None }
}

/// Joins WGSL sources, which have no imports of their own.
pub(super) fn shader(device: &Device, label: &str, parts: &[&str]) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(parts.join("\n").into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
}

/// Declares Rust's numbers in WGSL, so that the two cannot drift: `EndSize` becomes `PREFIX_END_SIZE`.
pub(super) fn constants<'a>(prefix: &str, values: impl IntoIterator<Item = (&'a str, u32)>) -> String {
    values.into_iter().map(|(name, value)| format!("const {prefix}{} = {value}u;\n", as_suffix(name))).collect()
}

/// Turns `EndSize` into `_END_SIZE`.
fn as_suffix(name: &str) -> String {
    let mut suffix = String::new();
    for character in name.chars() {
        if character.is_uppercase() {
            suffix.push('_');
        }
        suffix.extend(character.to_uppercase());
    }
    suffix
}

/// Declares floats in WGSL. Their names are used as they are given.
pub(super) fn floats<const N: usize>(values: [(&str, f32); N]) -> String {
    values.into_iter().map(|(name, value)| format!("const {name} = {value:?};\n")).collect()
}

/// A buffer that the queue can write.
pub(super) fn buffer(device: &Device, label: &str, size: usize, usage: BufferUsages) -> wgpu::Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: size as u64,
        usage,
        mapped_at_creation: false,
    })
}

pub(super) fn texture(
    device: &Device,
    label: &str,
    size: UVec2,
    mip_level_count: u32,
    format: TextureFormat,
    usage: TextureUsages,
) -> TextureView {
    let descriptor = wgpu::TextureDescriptor {
        mip_level_count,
        ..texture_descriptor(label, size, format, usage | TextureUsages::TEXTURE_BINDING)
    };
    device.create_texture(&descriptor).create_view(&Default::default())
}

pub(super) fn filled_texture(
    device: &Device,
    queue: &wgpu::Queue,
    label: &str,
    size: UVec2,
    format: TextureFormat,
    bytes: &[u8],
) -> TextureView {
    let view = texture(device, label, size, 1, format, TextureUsages::COPY_DST);
    queue.write_texture(view.texture().as_image_copy(), bytes, rows_of(bytes.len() as u32 / size.y), extent(size));
    view
}

pub(super) fn image_texture(device: &Device, queue: &wgpu::Queue, label: &str, image: &Image) -> TextureView {
    let size = UVec2::new(image.width, image.height);
    filled_texture(device, queue, label, size, TextureFormat::Rgba8Unorm, image.pixels.as_flattened())
}

pub(super) fn texture_descriptor(
    label: &str,
    size: UVec2,
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: extent(size),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

pub(super) fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}

pub(super) fn size_of_view(view: &TextureView) -> UVec2 {
    UVec2::new(view.texture().width(), view.texture().height())
}

pub(super) fn rows_of(bytes: u32) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(bytes), rows_per_image: None }
}

pub(super) fn sampler(device: &Device) -> wgpu::Sampler {
    let linear = wgpu::FilterMode::Linear;
    device.create_sampler(&wgpu::SamplerDescriptor { mag_filter: linear, min_filter: linear, ..Default::default() })
}

/// Bindings are numbered in the order given, here and in [`bind`].
pub(super) fn layout(device: &Device, visibility: ShaderStages, types: &[BindingType]) -> wgpu::BindGroupLayout {
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

pub(super) fn bind<const N: usize>(
    device: &Device,
    layout: &wgpu::BindGroupLayout,
    resources: [BindingResource<'_>; N],
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

pub(super) fn pipeline_layout(device: &Device, groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
    let groups: Vec<_> = groups.iter().copied().map(Some).collect();
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts: &groups, ..Default::default() })
}

/// A render pipeline with one colour target. Vertices come from their index, not from buffers.
pub(super) struct PipelineSpec<'a> {
    pub module: &'a wgpu::ShaderModule,
    pub groups: &'a [&'a wgpu::BindGroupLayout],
    pub fragment: &'a str,
    pub format: TextureFormat,
    pub blend: Option<wgpu::BlendState>,
}

impl PipelineSpec<'_> {
    pub fn build(self, device: &Device) -> wgpu::RenderPipeline {
        self.specialise(device, &[])
    }

    /// Builds with values for the shader's `override` constants.
    pub fn specialise(self, device: &Device, constants: &[(&str, f64)]) -> wgpu::RenderPipeline {
        self.culling(device, constants, None)
    }

    /// Like [`Self::specialise`], with face culling.
    pub fn culling(
        self,
        device: &Device,
        constants: &[(&str, f64)],
        cull_mode: Option<wgpu::Face>,
    ) -> wgpu::RenderPipeline {
        self.for_targets(device, constants, cull_mode, 1)
    }

    /// Builds for two colour targets, which have the same format and the same blend.
    pub fn for_two_targets(self, device: &Device) -> wgpu::RenderPipeline {
        self.for_targets(device, &[], None, 2)
    }

    fn for_targets(
        self,
        device: &Device,
        constants: &[(&str, f64)],
        cull_mode: Option<wgpu::Face>,
        targets: usize,
    ) -> wgpu::RenderPipeline {
        let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let target =
            wgpu::ColorTargetState { format: self.format, blend: self.blend, write_mask: wgpu::ColorWrites::ALL };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.fragment),
            layout: Some(&pipeline_layout(device, self.groups)),
            vertex: wgpu::VertexState {
                module: self.module,
                entry_point: None,
                compilation_options: compilation_options.clone(),
                buffers: &[],
            },
            primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module: self.module,
                entry_point: Some(self.fragment),
                compilation_options,
                targets: &vec![Some(target); targets],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// Returns the entry for `key` in a small cache, and makes it at its first use.
pub(super) fn cached<K: PartialEq, T>(known: &mut Vec<(K, T)>, key: K, make: impl FnOnce() -> T) -> &T {
    let index = match known.iter().position(|(known_key, _)| *known_key == key) {
        Some(index) => index,
        None => {
            known.push((key, make()));
            known.len() - 1
        }
    };
    &known[index].1
}

pub(super) const CLEAR: wgpu::LoadOp<wgpu::Color> = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);

pub(crate) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let color_attachments = &[Some(attachment(view, load))];
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() })
}

/// Draws the one triangle of [`SCREEN_WGSL`], which covers the target.
pub(super) fn draw_full_screen(pass: &mut wgpu::RenderPass<'_>) {
    pass.draw(0..3, 0..1);
}

pub(super) fn attachment(view: &TextureView, load: wgpu::LoadOp<wgpu::Color>) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}
