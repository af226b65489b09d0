//! Prices options by Monte Carlo: `cargo run --release --example option_pricing`.
//!
//! It shows random numbers, a closure as a parameter, and a chain that reduces a million paths without storing one.

mod common;

use amp::prelude::*;
use amp::random::Rng;

const MONTHS: u32 = 12;
const PATHS_PER_BATCH: u64 = 1 << 18;
const BATCHES: usize = 16;

/// A share whose price follows geometric Brownian motion. Rates are for a year.
#[restrict(amp)]
#[derive(Clone, Copy)]
struct Market {
    spot: f32,
    rate: f32,
    volatility: f32,
}

/// What a payoff may know of one year's monthly prices.
#[restrict(amp)]
#[derive(Clone, Copy)]
struct History {
    last: f32,
    mean: f32,
    highest: f32,
}

#[restrict(cpu, amp)]
impl Market {
    fn simulate(self, mut rng: Rng) -> History {
        let month = 1.0 / MONTHS as f32;
        let drift = (self.rate - 0.5 * self.volatility.powi(2)) * month;
        let mut history = History { last: self.spot, mean: 0.0, highest: self.spot };
        for _ in 0..MONTHS {
            history.last *= (drift + self.volatility * month.sqrt() * rng.normal()).exp();
            history.mean += history.last * month;
            history.highest = history.highest.max(history.last);
        }
        history
    }

    /// The exact price of a European call, by Black and Scholes's formula.
    fn call_price(self, strike: f32) -> f32 {
        let below = |x: f32| 0.5 * amp::math::erfc(-x / std::f32::consts::SQRT_2);
        let d = ((self.spot / strike).ln() + self.rate) / self.volatility + 0.5 * self.volatility;
        self.spot * below(d) - strike * (-self.rate).exp() * below(d - self.volatility)
    }
}

/// The price of an option that expires in a year, and its standard error.
fn price(market: Market, payoff: impl amp::Fn1<History, f32>, batches: usize, paths: u64) -> amp::Result<(f64, f64)> {
    let (mut sum, mut squares) = (0.0, 0.0);
    for batch in common::progress(batches) {
        let (more, more_squares) = (0..paths)
            .amp_iter()
            .map(amp!(|path| payoff(market.simulate(Rng::new(batch as u64, path)))))
            .map(amp!(|value| (value, value * value)))
            .reduce((0.0, 0.0), amp!(|a, b| (a.0 + b.0, a.1 + b.1)))?;
        (sum, squares) = (sum + more as f64, squares + more_squares as f64);
    }
    let (count, discount) = (batches as f64 * paths as f64, (-market.rate as f64).exp());
    let mean = sum / count;
    Ok((discount * mean, discount * ((squares / count - mean * mean) / count).sqrt()))
}

fn main() -> amp::Result<()> {
    let (market, strike, barrier) = (Market { spot: 100.0, rate: 0.05, volatility: 0.2 }, 105.0, 130.0);
    let show = |name: &str, (price, error): (f64, f64)| println!("{name:<16}{price:.3} ± {error:.3}");

    let european = amp!(|year: History| (year.last - strike).max(0.0));
    let asian = amp!(|year: History| (year.mean - strike).max(0.0));
    let knock_out = amp!(|year: History| if year.highest < barrier { european(year) } else { 0.0 });
    println!("{:<16}{:.3}", "Black-Scholes", market.call_price(strike));
    show("European call", price(market, &european, BATCHES, PATHS_PER_BATCH)?);
    show("Asian call", price(market, asian, BATCHES, PATHS_PER_BATCH)?);
    show("Up-and-out call", price(market, knock_out, BATCHES, PATHS_PER_BATCH)?);
    Ok(())
}

#[test]
fn matches_a_plain_loop_and_the_formula() {
    let market = Market { spot: 100.0, rate: 0.05, volatility: 0.2 };
    let payoff = |(batch, path)| (market.simulate(Rng::new(batch, path)).last - 100.0).max(0.0) as f64;
    let paths = (0..2).flat_map(|batch| (0..5000).map(move |path| (batch, path)));
    let plain = (-0.05f64).exp() * paths.map(payoff).sum::<f64>() / 10_000.0;
    assert!((market.call_price(100.0) - 10.4506).abs() < 1e-3);
    common::harness::on_each(|| {
        let (price, error) = price(market, amp!(|year| (year.last - 100.0).max(0.0)), 2, 5000)?;
        assert!((price - plain).abs() < 1e-3, "{price} should be {plain}");
        assert!((0.13..0.16).contains(&error) && (price - 10.4506).abs() < 3.0 * error, "{price} ± {error}");
        Ok(())
    });
}
