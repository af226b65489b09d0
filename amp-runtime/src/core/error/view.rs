//! The ways in which a view can be asked for what it does not have.

use std::fmt;

use super::Error;

/// Why a view can't be made, or used so.
#[allow(missing_docs, reason = "its messages say what each is")]
pub enum ViewError {
    Index { len: usize, index: usize, axis: usize, rank: usize },
    Section { origin: Vec<usize>, extent: Vec<usize>, parent: Vec<usize> },
    Reshape { from: Vec<usize>, to: Vec<usize> },
    Gaps { extent: Vec<usize>, action: &'static str },
    Extents { source: Vec<usize>, target: Vec<usize> },
    NotPlain { ty: &'static str },
    CastSize { ty: &'static str, size: usize, start: usize, bytes: usize },
    CastAlignment { ty: &'static str, needed: usize, known: usize },
    Strides { extent: Vec<usize>, strides: Vec<isize> },
    Ndarray { extent: Vec<usize>, reason: String },
}

impl From<ViewError> for Error {
    #[cold]
    fn from(error: ViewError) -> Self {
        Self::invalid(error.to_string())
    }
}

impl fmt::Display for ViewError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index { len, index, axis, rank } => {
                write!(f, "index out of bounds: the len is {len} but the index is {index}")?;
                if *rank > 1 { write!(f, " on axis {axis}") } else { Ok(()) }
            }
            Self::Section { origin, extent, parent } => write!(
                f,
                "the section is out of range: it has origin {origin:?} and extent {extent:?} in a view of {parent:?}"
            ),
            Self::Reshape { from, to } => write!(
                f,
                "cannot reshape a view of extent {from:?} to {to:?}: the sizes differ; take a section of it first"
            ),
            Self::Gaps { extent, action } => write!(
                f,
                "cannot {action} a section of extent {extent:?}: there are gaps between its rows; \
                 copy it to an array first"
            ),
            Self::Extents { source, target } => {
                write!(f, "cannot copy extent {source:?} to extent {target:?}; reshape one, or take a section")
            }
            Self::NotPlain { ty } => write!(
                f,
                "cannot cast to or from `{ty}`: a cast needs fixed-size numbers, or arrays or `#[repr(C)]` structs \
                 of them with no padding, and at least one byte"
            ),
            Self::CastSize { ty, size, start, bytes } => write!(
                f,
                "cannot cast {bytes} bytes that start at byte {start} to `{ty}`: both must be multiples of its size, {size}"
            ),
            Self::CastAlignment { ty, needed, known } => {
                write!(f, "cannot cast to `{ty}`: it needs an alignment of {needed}, but the memory's is {known}")
            }
            Self::Strides { extent, strides } => write!(
                f,
                "a view needs an ndarray in standard layout, but this one has shape {extent:?} and strides {strides:?}; \
                 use `as_standard_layout()`, or take a `section` of a view of the whole"
            ),
            Self::Ndarray { extent, reason } => write!(f, "ndarray refuses the extent {extent:?}: {reason}"),
        }
    }
}
