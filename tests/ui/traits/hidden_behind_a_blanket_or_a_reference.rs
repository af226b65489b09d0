use amp::prelude::*;

#[restrict(amp)]
struct Word(u32);

#[restrict(cpu, amp)]
impl From<Word> for u32 {
    fn from(word: Word) -> u32 {
        word.0
    }
}

impl Word {
    fn into(self) -> u32 {
        99
    }
}

#[restrict(cpu, amp)]
trait Address {
    fn as_ptr(self) -> bool;
}

#[restrict(cpu, amp)]
impl<T> Address for &[T] {
    fn as_ptr(self) -> bool {
        false
    }
}

#[restrict(cpu, amp)]
impl Word {
    fn keep(&self) -> bool {
        false
    }
}

trait Other {
    fn keep(&self) -> bool {
        true
    }
}

impl Other for &Word {}

fn main() -> amp::Result<()> {
    println!("{}", Word(0).into());
    amp::eval(amp!(|| [Word(1)].iter().filter(|word| word.keep()).count())).map(drop)
}
