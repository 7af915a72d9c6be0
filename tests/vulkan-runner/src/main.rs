//! `vulkan-runner MODULE GROUPS [SET:BINDING=FILE | push=FILE]...`
//!
//! Dispatches the entry point `main` of a binary module once. Each file holds the bytes of a buffer, and is
//! overwritten with what the dispatch leaves there. `VK_DRIVER_FILES` chooses the driver.

use std::error::Error;
use std::{env, fs};

use vk_graph::Graph;
use vk_graph::driver::ash::vk::BufferUsageFlags;
use vk_graph::driver::buffer::Buffer;
use vk_graph::driver::compute::{ComputePipeline, ComputePipelineInfo};
use vk_graph::driver::device::{Device, DeviceInfo};
use vk_graph::driver::shader::Shader;
use vk_graph::driver::sync::AccessType;
use vk_graph::pool::hash::HashPool;

const USAGE: &str = "usage: vulkan-runner MODULE GROUPS [SET:BINDING=FILE | push=FILE]...";

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = env::args().skip(1).collect();
    let [module, groups, resources @ ..] = &args[..] else { return Err(USAGE.into()) };
    let groups: u32 = groups.parse()?;

    let device = Device::create(DeviceInfo::default())?;
    let shader = Shader::new_compute(fs::read(module)?.as_slice());
    let pipeline = ComputePipeline::create(&device, ComputePipelineInfo::default(), shader)?;

    let mut graph = Graph::default();
    let (mut buffers, mut push_constants) = (Vec::new(), Vec::new());
    for resource in resources {
        let (place, path) = resource.split_once('=').ok_or(USAGE)?;
        let Some((set, binding)) = place.split_once(':') else {
            push_constants = fs::read(path)?;
            continue;
        };
        let usage = BufferUsageFlags::STORAGE_BUFFER | BufferUsageFlags::UNIFORM_BUFFER;
        let node = graph.bind_resource(Buffer::create_from_slice(&device, usage, &fs::read(path)?)?);
        let descriptor: (u32, u32) = (set.parse()?, binding.parse()?);
        buffers.push((descriptor, node, graph.resource(node).clone(), path));
    }

    let mut command = graph.begin_cmd().bind_pipeline(&pipeline);
    for &(descriptor, node, ..) in &buffers {
        command = command.shader_resource_access(descriptor, node, AccessType::General);
    }
    command.record_cmd(move |command| {
        if !push_constants.is_empty() {
            command.push_constants(0, &push_constants);
        }
        command.dispatch(groups, 1, 1);
    });
    graph.finalize().queue_submit(&mut HashPool::new(&device), 0, 0)?.wait()?;

    for (.., buffer, path) in buffers {
        fs::write(path, buffer.mapped_slice())?;
    }
    Ok(())
}
