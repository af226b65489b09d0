fn $is_number(x: Float, zero: u32) -> bool { return ($bits_of(x, zero) & ~SIGN) <= INFINITY; }

// Whether a magnitude is zero, infinite or NaN.
fn $is_special(size: Bits) -> bool { return size - 1 >= INFINITY - 1; }

// A magnitude's bits as they would be if exponents went below 1, so that no number were subnormal.
fn $normalised(size: Bits) -> Signed {
    let scaled = bitcast<Signed>(Float(bitcast<Signed>(size))) - (Signed(BIAS + i32(POINT) - 1) << POINT);
    return select(bitcast<Signed>(size), scaled, size < UNIT);
}

fn $exponent_of(normal: Signed) -> i32 { return i32(normal >> POINT); }

// With the leading one.
fn $digits_of(normal: Signed) -> Bits { return (bitcast<Bits>(normal) & (UNIT - 1)) + UNIT; }

// These two convert between digits and a float from 1 to 2. A float just outside gives digits that are as near.
fn $from_digits(digits: Bits) -> Float { return bitcast<Float>(digits + (ONE - UNIT)); }

fn $to_digits(x: Float) -> Bits { return bitcast<Bits>(x) - (ONE - UNIT); }

// How many times a divisor goes into a small `rest` of either sign, to the nearest. `inverse` is of its digits as a float.
fn $steps_in(rest: Bits, inverse: Float) -> Bits {
    return bitcast<Bits>(Signed(i32(round(f32(bitcast<Signed>(rest)) * f32(inverse) * EPSILON))));
}

// The nearest magnitude to `digits`, which have one bit too many, and which `is_above` says were rounded down.
fn $nearest(exponent: i32, digits: Bits, is_above: bool) -> Bits {
    let shift = u32(clamp(1 - exponent, 0, i32(POINT) + 2));
    let kept = digits >> shift;
    let breaks_tie_up = is_above | ((kept << shift) != digits) | ((kept & 2) == 2);
    let size = (Bits(max(exponent, 1) - 1) << POINT) + ((kept + Bits(breaks_tie_up)) >> 1u);
    return select(size, INFINITY, exponent > 2 * BIAS);
}

// The driver guesses the quotient's digits. What is left over is small, so wrapping integers find it exactly.
fn $exact_divide(a: Float, b: Float, zero: u32) -> Float {
    let sign = (bitcast<Bits>(a) ^ bitcast<Bits>(b)) & SIGN;
    let x = $bits_of(a, zero) & ~SIGN;
    let y = $bits_of(b, zero) & ~SIGN;
    if $is_special(x) | $is_special(y) {
        return bitcast<Float>(select(sign | select(Bits(), INFINITY, x > y), NAN, (x == y) | (max(x, y) > INFINITY)));
    }
    let top = $digits_of($normalised(x));
    let bottom = $digits_of($normalised(y));
    let doubles = u32(top < bottom);
    let inverse = $near_inverse($from_digits(bottom));
    let guess = 2 * $to_digits($from_digits(top + UNIT * Bits(doubles)) * inverse);
    let scaled = top << (POINT + 1u + doubles);
    let near = guess + $steps_in(scaled - guess * bottom, inverse);
    let rest = bitcast<Signed>(scaled - near * bottom);
    let exponent = $exponent_of($normalised(x)) - $exponent_of($normalised(y)) + BIAS - i32(doubles);
    return bitcast<Float>(sign | $nearest(exponent, near - Bits(rest < 0), rest != 0));
}

// The driver guesses the root's digits. What is left over is small, so wrapping integers find it exactly.
fn $exact_sqrt(a: Float, zero: u32) -> Float {
    let x = $bits_of(a, zero);
    if $is_special(x) {
        return bitcast<Float>(select(x, NAN, x > SIGN));
    }
    let digits = $digits_of($normalised(x));
    let exponent = u32($exponent_of($normalised(x)) + BIAS);
    let square = $from_digits(digits + UNIT * Bits(exponent & 1u));
    let inverse = $near_inverse_sqrt(square);
    let guess = $to_digits(square * inverse);
    let scaled = digits << (POINT + (exponent & 1u));
    let near = guess + $steps_in(scaled - guess * guess, 0.5 * inverse);
    let rest = bitcast<Signed>(scaled - near * near);
    let root = near + Bits(rest > bitcast<Signed>(near)) - Bits(rest <= -bitcast<Signed>(near));
    return bitcast<Float>((Bits((exponent >> 1u) - 1u) << POINT) + root);
}
