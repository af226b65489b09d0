//! Rotations from Euler angles.
//!
//! Each of the 24 orders is a turn about `X`, `Y` and then `Z` or `X` again, once the axes have been renamed. So there
//! are two formulas, and a [`Sequence`] says how to rename the lanes of their results.

use glam::{EulerRot, Mat3, Quat, Vec3};

#[library(foreign)]
#[derive(Clone, Copy, PartialEq)]
#[rustfmt::skip]
enum EulerRot {
    ZYX, ZXY, YXZ, YZX, XYZ, XZY, ZYZ, ZXZ, YXY, YZY, XYX, XZX,
    ZYXEx, ZXYEx, YXZEx, YZXEx, XYZEx, XZYEx, ZYZEx, ZXZEx, YXYEx, YZYEx, XYXEx, XZXEx,
}

/// The axes in the names of the first twelve. The others repeat them.
const AXES: [[u8; 3]; 12] =
    [*b"ZYX", *b"ZXY", *b"YXZ", *b"YZX", *b"XYZ", *b"XZY", *b"ZYZ", *b"ZXZ", *b"YXY", *b"YZY", *b"XYX", *b"XZX"];

/// Three turns, each about an axis that the earlier ones have moved.
#[library]
struct Sequence {
    first: u8,
    second: u8,
    /// Whether the third axis is the first again.
    returns: bool,
    /// Whether the second axis follows the first in the cycle `X`, `Y`, `Z`.
    is_cyclic: bool,
    angles: Vec3,
}

#[library]
impl Sequence {
    fn of(order: EulerRot, a: f32, b: f32, c: f32) -> Self {
        let [one, second, other] = AXES[order as usize % 12];
        // Turns about fixed axes are those about moving ones, backwards.
        let (first, angles) =
            if (order as usize) < 12 { (one, Vec3::new(a, b, c)) } else { (other, Vec3::new(c, b, a)) };
        Self { first, second, returns: one == other, is_cyclic: (first + 1) % 3 == second % 3, angles }
    }

    /// Takes values for the first axis, the second and the remaining one, and gives those for `X`, `Y` and `Z`.
    fn renamed<T: Copy>(&self, first: T, second: T, remaining: T) -> [T; 3] {
        let of = |axis: u8| match () {
            () if axis == self.first => first,
            () if axis == self.second => second,
            () => remaining,
        };
        [of(b'X'), of(b'Y'), of(b'Z')]
    }
}

/// The sines and cosines of three angles, in the products that both forms need.
#[library]
struct Terms {
    sin: Vec3,
    cos: Vec3,
    /// `cos.x * cos.z`, and so on.
    cos_cos: f32,
    cos_sin: f32,
    sin_cos: f32,
    sin_sin: f32,
}

#[library]
fn terms(angles: Vec3) -> Terms {
    let (sin, cos) = angles.sin_cos();
    Terms { sin, cos, cos_cos: cos.x * cos.z, cos_sin: cos.x * sin.z, sin_cos: sin.x * cos.z, sin_sin: sin.x * sin.z }
}

#[library]
pub fn matrix(order: EulerRot, a: f32, b: f32, c: f32) -> Mat3 {
    let sequence = Sequence::of(order, a, b, c);
    let Terms { sin, cos, cos_cos, cos_sin, sin_cos, sin_sin } =
        terms(if sequence.is_cyclic { -sequence.angles } else { sequence.angles });
    let column = |first: f32, second: f32, remaining: f32| Vec3::from_array(sequence.renamed(first, second, remaining));
    let [x_axis, y_axis, z_axis] = if sequence.returns {
        sequence.renamed(
            column(cos.y, sin.y * sin.x, sin.y * cos.x),
            column(sin.y * sin.z, cos_cos - cos.y * sin_sin, -cos.y * cos_sin - sin_cos),
            column(-sin.y * cos.z, cos_sin + cos.y * sin_cos, cos.y * cos_cos - sin_sin),
        )
    } else {
        sequence.renamed(
            column(cos.y * cos.z, sin.y * sin_cos - cos_sin, sin_sin + sin.y * cos_cos),
            column(cos.y * sin.z, cos_cos + sin.y * sin_sin, sin.y * cos_sin - sin_cos),
            column(-sin.y, cos.y * sin.x, cos.y * cos.x),
        )
    };
    Mat3 { x_axis, y_axis, z_axis }
}

#[library]
pub fn quaternion(order: EulerRot, a: f32, b: f32, c: f32) -> Quat {
    let sequence = Sequence::of(order, a, b, c);
    let sign = if sequence.is_cyclic { -1.0 } else { 1.0 };
    let Terms { sin, cos, cos_cos, cos_sin, sin_cos, sin_sin } =
        terms(sequence.angles * Vec3::new(0.5, 0.5 * sign, 0.5));
    let (sin, cos) = (sin.y, cos.y);
    let (first, second, remaining, w) = if sequence.returns {
        (cos * (cos_sin + sin_cos), sin * (cos_cos + sin_sin), sin * (cos_sin - sin_cos), cos * (cos_cos - sin_sin))
    } else {
        (
            cos * sin_cos - sin * cos_sin,
            cos * sin_sin + sin * cos_cos,
            cos * cos_sin - sin * sin_cos,
            cos * cos_cos + sin * sin_sin,
        )
    };
    let [x, y, z] = sequence.renamed(first, second * sign, remaining);
    Quat::from_xyzw(x, y, z, w)
}
