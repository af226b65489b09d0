// Plain Rust. After `//=` is what `cargo amp insight` must say of each closure on that line:
// its kind, then each capture. `A|B` means that the source can't tell.

#![allow(unused)]

#[derive(Clone, Copy)]
struct Point { x: f32, y: f32 }
struct Label { text: String, at: Point }
struct Guard { text: String, count: u32 }
struct Pair<T>(T, T);

impl Drop for Guard { fn drop(&mut self) {} }

impl Label {
    fn width(&self) -> usize { self.text.len() }
    fn shift(&mut self) {}
    fn into_text(self) -> String { self.text }

    fn borrowed(&self) {
        let c = || self.at.x; //= Fn, &*self
        let c = move || self.at.x; //= Fn, self
    }

    fn changed(&mut self) {
        let c = || self.at.x += 1.0; //= FnMut, &mut self.at.x
        let c = || self.shift(); //= FnMut, &mut *self
        let c = move || self.at.y = 0.0; //= FnMut, self
    }
}

fn label() -> Label { unimplemented!() }
fn read(_: &Label) {}
fn write(_: &mut Label) {}

fn fields(mut a: Label, b: Label, d: Label) {
    let c = || a.at.x + a.at.y; //= Fn, &a.at.x, &a.at.y
    let c = || (a.at.x, a.at); //= Fn, &a.at
    let c = || { a.at.x = a.at.y; }; //= FnMut, &mut a.at.x, &a.at.y
    let c = || { a.at.x = 1.0; read(&a) }; //= FnMut, &mut a
    let c = || drop(b.text); //= FnOnce, b.text
    let c = move || d.text.len() as f32 + d.at.x; //= Fn, d.text, d.at.x
}

fn destructors(a: Guard, b: Guard) {
    let c = move || a.count; //= Fn, a.count
    let c = move || b.text.len(); //= Fn, b
}

fn methods(mut a: Label, mut list: Vec<u32>, x: f32) {
    let c = || a.width(); //= Fn, &a
    let c = || a.shift(); //= FnMut, &mut a
    let c = || a.into_text(); //= FnOnce, a
    let c = || list.push(1); //= FnMut, &mut list
    let c = || x.sqrt(); //= Fn, &x
    let c = || list.sort(); //= Fn|FnMut|FnOnce, &list|&mut list|list
}

fn references(a: &mut Label, b: &Label) {
    let c = || write(a); //= FnMut, &mut *a
    let c = || read(a); //= Fn, &*a
    let c = || a.at.x; //= Fn, &a.at.x
    let c = || b.at.x; //= Fn, &*b
    let c = || { let moved = a; }; //= FnOnce, a
}

fn elements(mut grid: [Point; 4], k: usize, texts: [String; 2]) {
    let c = || grid[k].x; //= Fn, &k, &grid
    let c = || grid[0].x = 1.0; //= FnMut, &mut grid
    let c = move || grid[1].y; //= Fn, grid
    let c = || { let [first, _] = texts; }; //= FnOnce, texts
}

fn patterns(a: (String, String), mut b: Label, d: Pair<String>, e: Option<String>, f: Option<u32>) {
    let c = || { let _ = a; }; //= Fn
    let c = || { let (first, _) = a; }; //= FnOnce, a.0
    let c = || { let Label { ref mut text, at } = b; }; //= FnMut, &mut b.text, &b.at
    let c = || { let Pair(.., last) = d; }; //= FnOnce, d.1
    let c = || match f { Some(n) => n, None => 0 }; //= Fn, &f
    let c = || if let Some(ref text) = e {}; //= Fn, &e
    let c = || if let Some(text) = e {}; //= FnOnce, e
    let c = || Label { at: Point { x: 0.0, y: 0.0 }, ..b }; //= FnOnce, b.text
}

fn scopes(x: u32, y: u32) {
    let c = |x: u32| x + y; //= Fn, &y
    let c = || { let x = x + 1; x }; //= Fn, &x
    let c = || { for x in 0..y { drop(x) } }; //= Fn, &y
    let c = || { fn inner(x: u32) -> u32 { x } inner(1) }; //= Fn
    let c = || println!("{x} {{y}}"); //= Fn, &x
}

fn nesting(n: u32, text: String, mut total: u32) {
    let c = || move || n; //= Fn, &n; Fn, n
    let c = || move || text.len(); //= FnOnce, text; Fn, text
    let c = || { let mut add = || total += n; add() }; //= FnMut, &mut total, &n; FnMut, &mut total, &n
    let mut bump = || total += 1; //= FnMut, &mut total
    let c = || bump(); //= FnMut, &mut bump
}

fn generics<T: Copy, U, F>(a: T, b: U, f: impl Fn(), mut g: F, h: impl FnOnce()) where F: FnMut() {
    let c = || a; //= Fn, &a
    let c = || b; //= FnOnce, b
    let c = || f(); //= Fn, &f
    let c = || g(); //= FnMut, &mut g
    let c = || h(); //= FnOnce, h
}

fn inferred(other: std::time::Duration) {
    let (made, number) = (label(), 1.5);
    let c = || (made.text, number); //= FnOnce, made.text, &number
    let c = || other; //= Fn|FnOnce, &other|other
}
