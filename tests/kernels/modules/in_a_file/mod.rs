amp::restricted! {
    #![restrict(cpu, amp)]

    use core::fmt;

    macro_rules! twice {
        ($x:expr) => { $x };
    }

    pub fn before_the_second_definition() -> u32 { twice!(1) }

    macro_rules! twice {
        ($x:expr) => { $x * 2 };
    }

    #[macro_use]
    pub mod deeper;

    #[derive(Clone, Copy, Debug)]
    pub struct Metres(pub u32);

    struct Log(Vec<u32>);

    impl fmt::Display for Metres {
        fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
            write!(f, "{} m", self.0)
        }
    }

    pub trait Length {
        fn unit(&self) -> &'static str;
        fn halves(&self) -> u32;
    }

    impl Length for Metres {
        fn unit(&self) -> &'static str { "m" }
        fn halves(&self) -> u32 { double!(self.0) }
    }

    impl Metres {
        fn log(self) -> Log { Log(vec![self.0]) }
        fn logged(self) -> usize { self.log().0.len() }
    }

    fn factorial(n: u32) -> u32 {
        if n == 0 { 1 } else { n * factorial(n - 1) }
    }

    fn arrangements(length: Metres) -> u32 {
        factorial(length.0) * (length.logged() + length.unit().len()) as u32 / 2
    }

    pub fn report(length: Metres) -> String {
        format!("{length}, {:?}, {}", length.log().0, arrangements(length))
    }

    #[cfg(test)]
    mod tests {
        #[test]
        fn a_test_in_a_marked_module_is_host_code() {
            assert_eq!(super::Metres(twice!(1 + 1)).to_string(), "4 m");
        }
    }
}
