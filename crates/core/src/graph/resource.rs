//! The names of what passes read and write.

/// A texture or an array. `stage` is an index into the scene's stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    /// A texture that is always empty.
    Transparent,
    /// A picture of a layer that lasts into the next tick.
    History {
        /// The layer, counted from the bottom.
        layer: usize,
        /// Which of its pictures.
        tap: Tap,
        /// Which of its two textures.
        tick: Tick,
    },
    /// A canvas-sized texture whose content lasts for part of one tick.
    Scratch(usize),
    /// The weighted sum of the scenes in a fade, which the master chain reads.
    Mix,
    /// The weighted sum of those scenes' sources.
    MixedSource,
    /// A finished picture that the master bus or a transition is given: first its `picture`, and then its `source`.
    Given(usize),
    /// A buffer that an effect declares. It keeps its content from tick to tick.
    Buffer {
        /// The stage that owns it.
        stage: usize,
        /// An index into the effect's buffers.
        buffer: usize,
    },
    /// A stage's position after its `Trace`: four texels, each with the bits of one float.
    Traced(usize),
    /// The picture of an image, text or video parameter.
    Image {
        /// The stage that has the parameter.
        stage: usize,
        /// An index into the effect's parameters.
        param: usize,
    },
    /// A further picture of a stage with a bank or with lettering.
    Extra {
        /// The stage that reads it.
        stage: usize,
        /// Which of its further pictures.
        image: ExtraImage,
    },
    /// An image file that a foreign shader names itself.
    Imported {
        /// The stage that runs the shader.
        stage: usize,
        /// An index into the shader's images.
        image: usize,
    },
}

/// A picture that comes with that of a bank's `file` or of a `text` with lettering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExtraImage {
    /// The clip or the text that is fading out.
    Outgoing,
    /// The text's `TextImages::masks`.
    Masks,
    /// Those of the text that is fading out.
    OutgoingMasks,
}

/// Where in a layer a picture is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tap {
    /// After `inject`: what the layer's loop feeds back.
    Loop,
    /// After the layer's `post`. It is stored only if something reads it as of the previous tick.
    Post,
}

/// Which tick's content of a history is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tick {
    /// As the last tick left it. Any pass may read this, at any point in the tick.
    Previous,
    /// As this tick writes it. Its readers run after its writer.
    Current,
}

impl Resource {
    /// A layer's history as this tick writes it.
    pub fn history(layer: usize) -> Self {
        Self::History { layer, tap: Tap::Loop, tick: Tick::Current }
    }

    /// For the previous tick's history, the current tick's. Every other resource is returned unchanged.
    pub fn current(self) -> Self {
        if let Self::History { layer, tap, .. } = self {
            Self::History { layer, tap, tick: Tick::Current }
        } else {
            self
        }
    }
}

/// What a pass writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PassTarget {
    /// It replaces the texture's content.
    Texture(Resource),
    /// It adds to the texture's content.
    Sum(Resource),
    /// It is a compute pass, and writes the arrays that it binds.
    Compute,
    /// It draws the finished picture, encoded for the screen.
    Output,
}
