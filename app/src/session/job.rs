//! Work that runs beside the window.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::time::Duration;

/// Asks, from any thread, for the owner of a session to poll it.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// A result that is being computed on a thread of its own.
pub struct Job<T>(mpsc::Receiver<Result<T, String>>);

impl<T: Send + 'static> Job<T> {
    /// Starts `work`, and calls `wake` when it is done.
    pub fn start(wake: &Wake, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        let wake = wake.clone();
        // The readers recurse as deep as the input nests.
        let thread = std::thread::Builder::new().stack_size(256 << 20);
        drop(thread.spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
                let cause = panic.downcast_ref::<String>().map(String::as_str);
                let cause = cause.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
                format!("internal error: {cause}")
            });
            if sender.send(result).is_ok() {
                wake();
            }
        }));
        Self(receiver)
    }

    /// Empties `slot` if its job has ended, and returns the result or the reason for having none.
    pub fn finish(slot: &mut Option<Self>) -> Option<Result<T, String>> {
        Self::finish_within(slot, Duration::ZERO)
    }

    /// As [`Self::finish`], after waiting for at most `patience`.
    pub fn finish_within(slot: &mut Option<Self>, patience: Duration) -> Option<Result<T, String>> {
        let result = match slot.as_ref()?.0.recv_timeout(patience) {
            Ok(result) => result,
            Err(mpsc::RecvTimeoutError::Timeout) => return None,
            Err(mpsc::RecvTimeoutError::Disconnected) => Err("cannot start a thread".to_owned()),
        };
        *slot = None;
        Some(result)
    }
}

/// Work of which only the latest request matters.
pub struct Latest<T> {
    job: Option<Job<T>>,
    next: Option<Box<dyn FnOnce() -> T + Send>>,
}

impl<T> Default for Latest<T> {
    fn default() -> Self {
        Self { job: None, next: None }
    }
}

impl<T: Send + 'static> Latest<T> {
    /// Asks for `work`, in place of any that has not started.
    pub fn request(&mut self, work: impl FnOnce() -> T + Send + 'static) {
        self.next = Some(Box::new(work));
    }

    /// Whether a request is still to be answered.
    pub fn is_busy(&self) -> bool {
        self.job.is_some() || self.next.is_some()
    }

    /// Moves the work on, and returns the answer to the latest request once it is there.
    pub fn poll(&mut self, wake: &Wake) -> Option<Result<T, String>> {
        let mut finished = Job::finish(&mut self.job);
        if self.job.is_none() {
            self.job = self.next.take().map(|work| Job::start(wake, work));
        }
        finished.take_if(|_| self.job.is_some()).into_iter().for_each(discard);
        finished
    }
}

/// Frees `value` on a thread of its own, as that takes long for a large plan or report.
pub fn discard(value: impl Send + 'static) {
    drop(std::thread::Builder::new().spawn(move || drop(value)));
}
