//! The cache of bind groups.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::core::{ArrayId, Result, unique_id};

/// The cache starts afresh when it holds this many.
const MAX_GROUPS: usize = 4096;

/// A pipeline's id, followed by its arrays' ids.
type Key = Arc<[u64]>;

#[derive(Clone)]
pub(crate) struct Group {
    /// Tells cheaply whether a pass has it bound already.
    pub id: u64,
    pub raw: wgpu::BindGroup,
}

/// Bind groups, and the buffers in which a launch assembles its key and its data.
#[derive(Default)]
pub(crate) struct Bindings {
    groups: HashMap<Key, Group>,
    /// The groups that hold each array, so that dropping one looks at no other.
    holders: HashMap<ArrayId, HashSet<Key>>,
    pub key: Vec<u64>,
    /// The group that `key` names. Repeating a launch then needs no look-up.
    pub current: Option<Group>,
    pub data: Vec<u32>,
}

impl Bindings {
    /// Drops the groups that would keep a dropped array's memory alive.
    pub fn forget(&mut self, array: ArrayId) {
        for key in self.holders.remove(&array).unwrap_or_default() {
            self.groups.remove(&key);
            for other in &key[1..] {
                self.holders.entry(*other).and_modify(|keys| _ = keys.remove(&key));
            }
        }
        self.current = None;
    }

    pub fn clear(&mut self) {
        self.groups.clear();
        self.holders.clear();
    }

    /// The group that `key` names.
    pub fn cached(&mut self, key: &[u64], create: impl FnOnce() -> Result<wgpu::BindGroup>) -> Result<Group> {
        if let Some(group) = self.groups.get(key) {
            return Ok(group.clone());
        }
        let key = Key::from(key);
        let group = Group { id: unique_id(), raw: create()? };
        if self.groups.len() == MAX_GROUPS {
            self.clear();
        }
        key[1..].iter().for_each(|array| _ = self.holders.entry(*array).or_default().insert(key.clone()));
        self.groups.insert(key, group.clone());
        Ok(group)
    }

    /// The group and the data of the launch that is being recorded.
    pub fn selected(&self) -> (&Group, &[u32]) {
        (self.current.as_ref().expect("a group is selected before its dispatches"), &self.data)
    }
}
