//! The operations that amp Rust can't express. Those on numbers are in `numbers.rs`.

use amp_syntax::{AtomicOp, Intrinsic, Kind, Scalar};

use crate::front::implicit::{Caller, clone_elements, clone_place, deref};
use crate::front::tile::Tile;
use crate::front::values::{Flow, HasValues, Origin, Place, Values, column};
use crate::front::{lanes, numbers};
use crate::ir::{Collective, Expr, Pointer, Statement, Value};

/// Compiles any intrinsic but those that [`in_tile`] takes.
pub fn call(cx: &mut impl Caller, intrinsic: Intrinsic, arguments: &[Place]) -> Flow {
    let first = arguments.first().cloned().unwrap_or(Place::UNIT);
    let values = cx.values();
    match intrinsic {
        Intrinsic::Same => Ok(first),
        Intrinsic::IsHost => Ok(Place::Value(values.ir.boolean(values.ir.is_for_host()))),
        Intrinsic::Unpredictable => {
            values.ir.module.closure_may_differ = true;
            Ok(Place::UNIT)
        }
        Intrinsic::Unreachable => values.ir.unreachable(),
        Intrinsic::Len => deref::fully(cx, first, false).and_then(|slice| cx.values().len(slice)).map(Place::Value),
        Intrinsic::Rank => values.rank(first).map(Place::Value),
        Intrinsic::Element => {
            let index = values.scalar(arguments[1].clone())?;
            values.element(first, index).and_then(|element| values.present(element)).map(Place::reference)
        }
        Intrinsic::Subslice => {
            let range = scalars(cx, &arguments[1..])?;
            cx.values().subslice(first, range[0], range[1]).map(Place::reference)
        }
        Intrinsic::Slice(op) => super::slices::call(values, op, arguments),
        Intrinsic::FromFn => {
            let len = values.scalar(arguments[1].clone()).map(|len| values.ir.constant(len).unwrap_or(0) as usize)?;
            let closure = values.peel(first, 0);
            column::check_size(&values.ir, len)?;
            column::from_fn(cx, len, |cx, k| {
                let index = Place::Value(cx.ir().index(k));
                cx.call_closure(&closure, vec![index])
            })
        }
        // A reference has no drop flags, so reading one leaves it as it is.
        Intrinsic::Read | Intrinsic::CloneReference => {
            let place = values.referent(first);
            values.load(&place).and_then(|value| values.clear_drop_flags(&place).map(|()| value))
        }
        Intrinsic::Write => {
            let place = values.referent(first);
            values.store(&place, arguments[1].clone()).map(|()| Place::UNIT)
        }
        Intrinsic::Atomic(op) => {
            let operands = scalars(cx, &arguments[1..])?;
            let target = deref::fully(cx, first, false)?;
            cx.values().choose(&target, &mut |values, target| atomic(values, op, target, &operands))
        }
        Intrinsic::CloneClosure => {
            let closure = values.peel(first, 0);
            cx.choose(&closure, &mut clone_place)
        }
        Intrinsic::CastLanes(to) => lanes::load(cx, first).and_then(|from| lanes::cast(cx.ir(), &from, to.0)),
        Intrinsic::CloneElements => clone_elements(cx, first, &arguments[1]),

        _ => numbers::intrinsic(cx, intrinsic, arguments).map(Place::from),
    }
}

/// Compiles an intrinsic that needs a tile, and gives `None` for any other.
pub fn in_tile(tile: &mut Tile, values: &mut Values, intrinsic: Intrinsic, arguments: &[Place]) -> Flow<Option<Place>> {
    Ok(Some(match intrinsic {
        Intrinsic::FlatLocal => Place::Value(tile.flat_local(&mut values.ir)?),
        Intrinsic::Barrier(arrays) => {
            tile.collective(&mut values.ir, Collective::Barrier { arrays }).map(|()| Place::UNIT)?
        }
        Intrinsic::TileMemory(element, usage) => {
            let len = values.scalar(arguments[0].clone())?;
            tile.declare_memory(&mut values.ir, element, usage, len)?
        }
        Intrinsic::HasSubgroups => {
            let width = values.scalar(arguments[0].clone()).and_then(|it| tile.subgroup_width(&values.ir, it))?;
            Place::Value(values.ir.module.add(Expr::HasSubgroups(width), Scalar::Bool))
        }
        Intrinsic::Ballot => {
            let vote = values.scalar(arguments[0].clone())?;
            let width = values.scalar(arguments[1].clone()).and_then(|it| tile.subgroup_width(&values.ir, it))?;
            let result = values.ir.module.add(Expr::Bound, Scalar::U32);
            tile.collective(&mut values.ir, Collective::Ballot { vote, width, result })
                .map(|()| Place::Value(result))?
        }
        Intrinsic::Shuffle => {
            let lane = values.scalar(arguments[1].clone())?;
            let width = values.scalar(arguments[2].clone()).and_then(|it| tile.subgroup_width(&values.ir, it))?;
            values.load(&arguments[0])?.map_leaves(&mut |leaf| match leaf {
                Place::Value(value) => tile.shuffle(&mut values.ir, *value, lane, width).map(Place::Value),
                // It is absent, in every lane.
                _ => Ok(leaf.clone()),
            })?
        }
        _ => return Ok(None),
    }))
}

fn scalars(cx: &mut impl Caller, arguments: &[Place]) -> Flow<Vec<Value>> {
    arguments.iter().map(|argument| deref::scalar(cx, argument.clone())).collect()
}

/// Returns the number that was in the place.
fn atomic(values: &mut Values, op: AtomicOp, place: &Place, operands: &[Value]) -> Flow {
    let ir = &mut values.ir;
    let &Place::Stored(Origin::Element { buffer, position, offset }, ty) = place else {
        return ir.error("an `Atomic` must stay in its array or its tile memory; `load` it to get its value");
    };
    let Kind::Scalar(scalar) = ty.0.kind else { return ir.unexpected("a number") };
    let memory = &mut ir.module[buffer];
    memory.read = true;
    memory.written = true;
    if !memory.atomics.contains(&op) {
        memory.atomics.push(op);
    }
    let pointer = Pointer::to_scalar(buffer, position, offset);
    let result = ir.module.add(Expr::Bound, scalar);
    ir.push(Statement::Atomic { op, pointer, operands: operands.to_vec(), result });
    Ok(Place::Value(result))
}
