//! Admits a step's births against the capacity, and groups them by kind.

use std::ops::Range;

use glam::Vec3;

use super::catalog::{KindId, MAX_KINDS};
use crate::effect::color::Rgba;
use crate::effect::emitter::Cause;
use crate::math::random::Stream;

/// The trigger events that one step considers. It must not depend on the number of workers.
pub(super) const MAX_EVENTS: usize = 1 << 16;
pub(super) const MAX_ORDERS: usize = 2 * MAX_EVENTS;
/// In the owner column: no cap counts this particle.
pub(super) const NO_OWNER: u32 = u32::MAX;

/// Where an emitter is during a step, and what it passes on.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub from: Vec3,
    pub travel: Vec3,
    pub velocity: Vec3,
    pub tint: Rgba,
}

impl Origin {
    pub fn at(from: Vec3) -> Self {
        Self { from, travel: Vec3::ZERO, velocity: Vec3::ZERO, tint: Rgba::WHITE }
    }
}

/// A trigger that fired. The emitter starts in the next step.
#[derive(Clone, Copy)]
pub(super) struct Event {
    pub parent: KindId,
    pub cause: Cause,
    /// The particles to count as refused if it is turned away.
    pub worth: u32,
    pub stream: Stream,
    pub origin: Origin,
}

/// Some births of one running emitter.
#[derive(Clone, Copy)]
pub(super) struct Order {
    pub kind: KindId,
    pub count: u32,
    /// How many births of this kind come before these in the step.
    pub start: u32,
    pub stream: Stream,
    /// The first birth's number in the stream, and the number at which the stream starts again.
    pub first: u32,
    pub wrap: Option<u32>,
    /// When in the step, from 0 to 1, the first is born, and the time between one and the next.
    pub time: f32,
    pub spacing: f32,
    pub owner: u32,
    pub origin: Origin,
}

/// One kind's births in a step.
#[derive(Clone, Default)]
pub(super) struct Brood {
    pub orders: Range<usize>,
    pub particles: u32,
}

pub(super) struct Births {
    orders: Vec<Order>,
    broods: Vec<Brood>,
    /// The kinds whose broods are not empty.
    kinds: Vec<KindId>,
    room: u32,
    pub admitted: u32,
    pub refused: u64,
}

impl Births {
    pub fn new() -> Self {
        Self {
            orders: Vec::with_capacity(MAX_ORDERS),
            broods: vec![Brood::default(); MAX_KINDS],
            kinds: Vec::with_capacity(MAX_KINDS),
            room: 0,
            admitted: 0,
            refused: 0,
        }
    }

    /// Starts a round that has `room` for so many more particles.
    pub fn open(&mut self, room: u32) {
        for kind in self.kinds.drain(..) {
            self.broods[kind.index()] = Brood::default();
        }
        self.orders.clear();
        (self.room, self.admitted, self.refused) = (room, 0, 0);
    }

    /// Takes as much of an order as fits, and returns how much that is.
    pub fn admit(&mut self, order: Order) -> u32 {
        let count = if self.orders.len() < MAX_ORDERS { order.count.min(self.room - self.admitted) } else { 0 };
        self.refused += u64::from(order.count - count);
        if count > 0 {
            let brood = &mut self.broods[order.kind.index()];
            if brood.particles == 0 {
                self.kinds.push(order.kind);
            }
            self.orders.push(Order { count, start: brood.particles, ..order });
            brood.orders.end += 1;
            brood.particles += count;
            self.admitted += count;
        }
        count
    }

    /// Moves the orders into `sorted`, each kind's together and in the order admitted.
    pub fn sort_into(&mut self, sorted: &mut Vec<Order>) {
        let mut start = 0;
        for kind in &self.kinds {
            let orders = &mut self.broods[kind.index()].orders;
            (*orders, start) = (start..start, start + orders.end);
        }
        sorted.clear();
        sorted.extend_from_slice(&self.orders);
        for order in &self.orders {
            let orders = &mut self.broods[order.kind.index()].orders;
            sorted[orders.end] = *order;
            orders.end += 1;
        }
    }

    pub fn kinds(&self) -> &[KindId] {
        &self.kinds
    }

    /// After [`Births::sort_into`], where a kind's orders are.
    pub fn brood(&self, kind: KindId) -> &Brood {
        &self.broods[kind.index()]
    }
}
