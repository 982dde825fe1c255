//! The bodies that the commands so far have left, where the last step has left them.

use std::sync::Arc;

use crate::sim::bodies::{CAPSULE_ROOM, FOOTPRINT_ROOM};
use crate::sim::command::{Hold, ItemId};
use crate::sim::limits::{BODY_CAPACITY, Sizing};
use crate::sim::plan::Body;
use crate::world::body::{BodyPose, BodyShape};

pub(in crate::sim) struct Bodies {
    /// In the order of their ids.
    pub list: Vec<Body>,
    pub hold: Option<Hold>,
    /// What all of them take of the solver's room.
    capsules: usize,
    footprint: f64,
}

impl Bodies {
    pub(super) fn new(sizing: Sizing) -> Self {
        Self { list: Vec::with_capacity(sizing.part_of(BODY_CAPACITY)), hold: None, capsules: 0, footprint: 0.0 }
    }

    pub(super) fn copy_from(&mut self, Self { list, hold, capsules, footprint }: &Self) {
        self.list.clone_from(list);
        self.hold = *hold;
        self.capsules = *capsules;
        self.footprint = *footprint;
    }

    pub fn any_is_in_world(&self) -> bool {
        self.list.iter().any(|body| !body.is_gone())
    }

    pub(super) fn set(&mut self, id: ItemId, shape: Option<&Arc<BodyShape>>) {
        if let Ok(index) = self.list.binary_search_by_key(&id, |body| body.id) {
            let old = self.list.remove(index).shape;
            self.capsules -= old.capsules.len();
            self.footprint -= f64::from(old.footprint);
        }
        if let Some(shape) = shape {
            self.add(Body { id, shape: shape.clone(), pose: shape.first_pose() });
        }
    }

    /// A body that does not fit in the solver is left out. No valid world has that many.
    pub(super) fn add(&mut self, body: Body) {
        let capsules = self.capsules + body.shape.capsules.len();
        let footprint = self.footprint + f64::from(body.shape.footprint);
        if self.list.len() < BODY_CAPACITY && capsules <= CAPSULE_ROOM && footprint <= FOOTPRINT_ROOM.into() {
            self.capsules = capsules;
            self.footprint = footprint;
            self.list.insert(self.list.partition_point(|other| other.id < body.id), body);
        }
    }

    /// Poses the bodies. `poses` is sorted by id, and a body that is not in it goes back to its first pose.
    pub(super) fn pose(&mut self, poses: &[(ItemId, BodyPose)]) {
        for body in self.list.iter_mut().filter(|body| body.id != ItemId::CARRIED) {
            let found = poses.binary_search_by_key(&body.id, |(id, _)| *id);
            body.pose = found.map_or_else(|_| body.shape.first_pose(), |index| poses[index].1);
        }
    }
}
