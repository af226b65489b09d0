macro_rules! level {
    () => {
        2
    };
}
