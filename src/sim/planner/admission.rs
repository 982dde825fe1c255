//! Admits a step's births against the capacity, and groups them by kind.

use std::ops::Range;

use crate::sim::command::KindId;
use crate::sim::limits::{MAX_KINDS, MAX_ORDERS};
use crate::sim::plan::Order;

/// One kind's births in a step.
#[derive(Clone, Default)]
pub(super) struct KindBirths {
    pub orders: Range<usize>,
    pub particles: u32,
}

pub(super) struct Admission {
    orders: Vec<Order>,
    by_kind: Vec<KindBirths>,
    /// The kinds that have births.
    kinds: Vec<KindId>,
    room: u32,
    matter_room: u32,
    pub admitted: u32,
    /// For want of capacity, and for want of room among the running emitters or their orders.
    pub refused: u64,
    pub refused_starts: u64,
    /// For the limit on matter.
    pub refused_matter: u64,
}

impl Admission {
    pub fn new() -> Self {
        Self {
            orders: Vec::with_capacity(MAX_ORDERS),
            by_kind: vec![KindBirths::default(); MAX_KINDS],
            kinds: Vec::with_capacity(MAX_KINDS),
            room: 0,
            matter_room: 0,
            refused_matter: 0,
            admitted: 0,
            refused: 0,
            refused_starts: 0,
        }
    }

    /// Starts a round that has `room` for so many more particles, and for so much more matter.
    pub fn open(&mut self, room: u32, matter_room: u32) {
        (self.matter_room, self.refused_matter) = (matter_room, 0);
        for kind in self.kinds.drain(..) {
            self.by_kind[kind.index()] = KindBirths::default();
        }
        self.orders.clear();
        (self.room, self.admitted, self.refused, self.refused_starts) = (room, 0, 0, 0);
    }

    /// [`Admission::admit`], within the limit on matter too.
    pub fn admit_matter(&mut self, order: Order) -> u32 {
        // Where the capacity is the tighter limit, it gets the blame.
        let count =
            if self.matter_room < self.room - self.admitted { order.count.min(self.matter_room) } else { order.count };
        self.refused_matter += u64::from(order.count - count);
        let admitted = self.admit(Order { count, ..order });
        self.matter_room -= admitted;
        admitted
    }

    /// Takes as much of an order as fits, and returns how much that is.
    pub fn admit(&mut self, order: Order) -> u32 {
        if self.orders.len() == MAX_ORDERS {
            self.refused_starts += u64::from(order.count);
            return 0;
        }
        let count = order.count.min(self.room - self.admitted);
        self.refused += u64::from(order.count - count);
        if count > 0 {
            let of_kind = &mut self.by_kind[order.kind.index()];
            if of_kind.particles == 0 {
                self.kinds.push(order.kind);
            }
            self.orders.push(Order { count, start: of_kind.particles, ..order });
            of_kind.orders.end += 1;
            of_kind.particles += count;
            self.admitted += count;
        }
        count
    }

    /// Moves the orders into `sorted`, each kind's together and in the order admitted.
    pub fn sort_into(&mut self, sorted: &mut Vec<Order>) {
        let mut start = 0;
        for kind in &self.kinds {
            let orders = &mut self.by_kind[kind.index()].orders;
            (*orders, start) = (start..start, start + orders.end);
        }
        sorted.clear();
        sorted.extend_from_slice(&self.orders);
        for order in &self.orders {
            let orders = &mut self.by_kind[order.kind.index()].orders;
            sorted[orders.end] = *order;
            orders.end += 1;
        }
    }

    pub fn kinds(&self) -> &[KindId] {
        &self.kinds
    }

    /// After [`Admission::sort_into`], where a kind's orders are.
    pub fn of_kind(&self, kind: KindId) -> &KindBirths {
        &self.by_kind[kind.index()]
    }
}
