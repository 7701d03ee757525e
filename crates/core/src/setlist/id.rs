//! The ids of a library's setlists and scenes.

use std::{
    fmt::{self, Display},
    ops::{Index, IndexMut},
};

use serde::{Deserialize, Serialize};

/// A setlist's index in its library, which a reload keeps. It indexes any list that has an item for each setlist, and is
/// stored and displayed as the bare number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SetlistId(pub usize);

/// A scene of a library, by index. After a reload, `SetlistLibrary::successor` translates it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SceneId {
    /// The setlist that the scene is in.
    pub setlist: SetlistId,
    /// The index in that setlist's `scenes`, unless the id is from [`SetlistId::transition`].
    pub scene: usize,
}

/// Above any scene's index.
const FIRST_TRANSITION: usize = 1 << 20;

impl SceneId {
    /// The one scene of the master bus.
    pub const BUS: Self = Self { setlist: SetlistId::BUS, scene: 0 };

    /// Its index in its setlist's `transitions`, if it is one of those.
    pub fn transition(self) -> Option<usize> {
        self.scene.checked_sub(FIRST_TRANSITION)
    }
}

impl SetlistId {
    /// The master bus. It indexes no list: `SetlistLibrary::setlist` finds it.
    pub const BUS: Self = Self(u32::MAX as usize);

    /// This setlist's transition with that index.
    pub fn transition(self, index: usize) -> SceneId {
        self.scene(FIRST_TRANSITION + index)
    }

    /// The setlist that a show starts with.
    pub const FIRST: Self = Self(0);

    /// Every id, in order and without end, to zip with a list that has an item for each setlist.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..).map(Self)
    }

    /// This setlist's scene with that index.
    pub fn scene(self, scene: usize) -> SceneId {
        SceneId { setlist: self, scene }
    }
}

impl Display for SetlistId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

macro_rules! index_by_setlist {
    ($($list:ty),*) => {$(
        impl<T> Index<SetlistId> for $list {
            type Output = T;

            fn index(&self, id: SetlistId) -> &T {
                &self[id.0]
            }
        }

        impl<T> IndexMut<SetlistId> for $list {
            fn index_mut(&mut self, id: SetlistId) -> &mut T {
                &mut self[id.0]
            }
        }
    )*};
}

// `Vec` has an `Index` of its own, so it does not fall back on the slice's.
index_by_setlist!([T], Vec<T>);
