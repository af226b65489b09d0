//! Work that a caller may either block on or await.
//!
//! Each transfer is written once, as an `async fn`. Only a back end's wait for its device can be pending, and it
//! asks [`Caller::of`] its waker whether to block the thread or to return and wake the task later.

use std::fmt;
use std::pin::{Pin, pin};
use std::sync::{Arc, LazyLock};
use std::task::{Context, Poll, Wake, Waker};

use super::error::{Error, Result};
use super::unreported;

/// A read, a copy or a wait that has started. Await it under any executor, or [`wait`](Self::wait) for it.
///
/// Nobody has to poll the device: while a task awaits one, a thread of this library does. Dropping or
/// forgetting a completion abandons what is left of it, and the memory that it borrows is not touched again.
#[must_use = "the work may not finish unless this is awaited or waited for"]
pub struct Completion<'a, T>(Stage<'a, T>);

enum Stage<'a, T> {
    Running(Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>),
    Done(Option<Result<T>>),
}

impl<'a, T> Completion<'a, T> {
    /// Runs `work` up to its first wait for a device, which is all that it may wait for.
    #[doc(hidden)]
    pub fn start(work: impl Future<Output = Result<T>> + Send + 'a) -> Self {
        let mut work = Box::pin(work);
        Self(match work.as_mut().poll(&mut Context::from_waker(&STARTING)) {
            // Its owner may never ask for the outcome.
            Poll::Ready(outcome) => Stage::Done(Some(outcome.inspect_err(unreported::keep_for_exit))),
            Poll::Pending => Stage::Running(work),
        })
    }

    /// Blocks until it has finished.
    ///
    /// # Errors
    /// Those of the blocking method that it stands for.
    ///
    /// # Panics
    /// If polling has already taken its result.
    pub fn wait(self) -> Result<T> {
        block(self)
    }
}

// The result is never pinned, and the work has a box of its own.
impl<T> Unpin for Completion<'_, T> {}

impl<T> Future for Completion<'_, T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        let outcome = match &mut self.0 {
            Stage::Running(work) => std::task::ready!(work.as_mut().poll(context)),
            Stage::Done(outcome) => {
                let outcome = outcome.take().expect("a `Completion` was polled after it had given its result");
                outcome.map_err(|error: Error| error.report())
            }
        };
        self.0 = Stage::Done(None);
        Poll::Ready(outcome)
    }
}

impl<T> fmt::Debug for Completion<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Completion").finish_non_exhaustive()
    }
}

/// Runs `work`, which waits for nothing but devices, on this thread alone.
pub fn block<T>(work: impl Future<Output = T>) -> T {
    match pin!(work).poll(&mut Context::from_waker(&BLOCKING)) {
        Poll::Ready(outcome) => outcome,
        Poll::Pending => unreachable!("a wait for a device blocks when it is asked to"),
    }
}

/// Who is polling.
pub(crate) enum Caller {
    /// [`block`]: wait here.
    Blocking,
    /// [`Completion::start`]: stop here, and do not arrange to wake it.
    Starting,
    Executor,
}

impl Caller {
    pub fn of(waker: &Waker) -> Self {
        if waker.data() == BLOCKING.data() {
            Self::Blocking
        } else if waker.data() == STARTING.data() {
            Self::Starting
        } else {
            Self::Executor
        }
    }
}

static BLOCKING: LazyLock<Waker> = LazyLock::new(|| Arc::new(Marker).into());
static STARTING: LazyLock<Waker> = LazyLock::new(|| Arc::new(Marker).into());

/// A waker that is known by its address, and never woken.
struct Marker;

impl Wake for Marker {
    fn wake(self: Arc<Self>) {}
}
