//! The names of the inherent methods that the library has for types other than numbers, such as `Option` and `Vec2`.
//!
//! A marked trait may repeat one, and a call then reaches the inherent one, as on the host. That costs a step of method
//! lookup, so only these names get it. The library's build fails if it has a method that is not listed.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::std_traits::ByName;

const NAMES: &str = "\
    abs abs_diff_eq all and and_then angle_between angle_to any any_orthogonal_vector any_orthonormal_pair \
    any_orthonormal_vector arg array_windows as_array as_chunks as_chunks_mut as_chunks_unchecked \
    as_chunks_unchecked_mut as_deref as_deref_mut as_flattened as_flattened_mut as_i16vec2 as_i16vec3 as_i16vec4 \
    as_i64vec2 as_i64vec3 as_i64vec4 as_i8vec2 as_i8vec3 as_i8vec4 as_isizevec2 as_isizevec3 as_isizevec4 as_ivec2 \
    as_ivec3 as_ivec4 as_mut as_mut_array as_mut_slice as_rchunks as_rchunks_mut as_ref as_slice as_u16vec2 \
    as_u16vec3 as_u16vec4 as_u64vec2 as_u64vec3 as_u64vec4 as_u8vec2 as_u8vec3 as_u8vec4 as_usizevec2 as_usizevec3 \
    as_usizevec4 as_uvec2 as_uvec3 as_uvec4 as_vec2 as_vec3 as_vec3a as_vec4 binary_search binary_search_by \
    binary_search_by_key bitmask break_value cast_signed cast_unsigned ceil chebyshev_distance checked_abs \
    checked_add checked_add_signed checked_add_unsigned checked_div checked_manhattan_distance checked_mul \
    checked_neg checked_next_power_of_two checked_pow checked_sub checked_sub_unsigned chunk_by chunk_by_mut chunks \
    chunks_exact chunks_exact_mut chunks_mut clamp clamp_length clamp_length_max clamp_length_min clone_from_slice \
    cloned cmp cmpeq cmpge cmpgt cmple cmplt cmpne col col_mut conj conjugate contains continue_value copied \
    copy_from_slice copy_within copysign cos cosh count_ones count_zeros cross determinant diagonal distance \
    distance_squared div_ceil div_euclid div_scalar dot dot_into_vec each_mut each_ref element_product element_sum \
    end ends_with eq_ignore_ascii_case err exp exp2 expect expect_err extend fdiv fill fill_with filter finv first \
    first_chunk first_chunk_mut first_mut flatten floor fract fract_gl get get_disjoint_mut \
    get_disjoint_unchecked_mut get_mut get_or_insert get_or_insert_default get_or_insert_with get_unchecked \
    get_unchecked_mut ilog10 ilog2 insert inspect inspect_err into_inner into_remainder into_slice inv inverse \
    is_ascii is_break is_continue is_empty is_eq is_err is_err_and is_finite is_finite_mask is_ge is_gt is_infinite \
    is_le is_lt is_nan is_nan_mask is_ne is_negative is_negative_bitmask is_negative_mask is_none is_none_or \
    is_normal is_normalized is_ok is_ok_and is_positive is_power_of_two is_sign_negative is_sign_positive is_some \
    is_some_and is_sorted is_sorted_by is_sorted_by_key isqrt iter iter_mut l1_norm last last_chunk last_chunk_mut \
    last_mut leading_zeros len length length_recip length_squared lerp lerp_monotonic ln log2 make_ascii_lowercase \
    make_ascii_uppercase manhattan_distance map map_break map_continue map_err map_or map_or_else max max_element \
    max_position midpoint min min_element min_position move_towards mul_add mul_diagonal_scale mul_mat2 mul_mat3 \
    mul_mat4 mul_quat mul_scalar mul_vec2 mul_vec3 mul_vec3a mul_vec4 next_if next_if_eq next_if_map next_if_map_mut \
    norm norm_sqr normalize normalize_and_length normalize_or normalize_or_zero ok ok_or ok_or_else or or_else \
    overflowing_abs overflowing_neg partial_cmp partition_point peek peek_mut perp perp_dot pow powc powf powi powu \
    project project_onto project_onto_normalized project_point3 rchunks rchunks_exact rchunks_exact_mut rchunks_mut \
    recip reflect refract reject_from reject_from_normalized rem_euclid remainder replace reverse reverse_bits \
    rotate rotate_angle rotate_axis rotate_left rotate_right rotate_towards rotate_x rotate_y rotate_z round row \
    rsplit rsplit_mut rsplitn rsplitn_mut saturate saturating_abs saturating_add saturating_add_signed \
    saturating_add_unsigned saturating_div saturating_mul saturating_neg saturating_pow saturating_sub \
    saturating_sub_unsigned scale select_nth_unstable select_nth_unstable_by select_nth_unstable_by_key set signum \
    sin sin_cos sinh slerp smoothstep sort_unstable sort_unstable_by sort_unstable_by_key split split_at \
    split_at_checked split_at_mut split_at_mut_checked split_at_mut_unchecked split_at_unchecked split_first \
    split_first_chunk split_first_chunk_mut split_first_mut split_inclusive split_inclusive_mut split_last \
    split_last_chunk split_last_chunk_mut split_last_mut split_mut split_off split_off_first split_off_first_mut \
    split_off_last split_off_last_mut split_off_mut splitn splitn_mut sqrt start starts_with step strip_prefix \
    strip_suffix swap swap_bytes swap_with_slice take take_if tan tanh test then then_some then_with to_angle \
    to_array to_be to_bits to_cols_array to_cols_array_2d to_f32 to_f64 to_homogeneous to_le to_polar to_rows_array \
    to_vec3 to_vec3a total_cmp trailing_zeros transform_point2 transform_point3 transform_point3a transform_vector2 \
    transform_vector3 transform_vector3a transpose trim_ascii trim_ascii_end trim_ascii_start trunc truncate \
    try_normalize unscale unsigned_abs unwrap unwrap_err unwrap_err_unchecked unwrap_or unwrap_or_default \
    unwrap_or_else unwrap_unchecked unzip windows with_w with_x with_y with_z wrapping_abs wrapping_add \
    wrapping_add_signed wrapping_add_unsigned wrapping_div wrapping_mul wrapping_neg wrapping_sub \
    wrapping_sub_unsigned write_to_slice xor xyz zip";

pub fn has(method: &str) -> bool {
    static ALL: LazyLock<HashSet<&str>> = LazyLock::new(|| NAMES.split(' ').collect());
    ALL.contains(method)
}

/// Whether a call of this name looks among those first. An operator's method has a lookup of its own.
pub fn comes_first(method: &str) -> bool {
    has(method) && ByName::of(method).is_none()
}
