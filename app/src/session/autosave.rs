//! Keeping unsaved changes safe from a crash, on a thread of its own.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::recovery::{Record, Slot};
use super::{Session, Wake};

/// Changes that come within this time of the first are written together.
const DELAY: Duration = Duration::from_millis(300);

enum Order {
    Keep(Arc<Record>),
    Forget,
    /// Goes on in the slot that changes have been recovered from.
    Adopt(Slot),
}

/// The writer of one window. Dropping it waits for what is still to be written, and removes nothing.
pub struct Autosave {
    orders: Option<Sender<Order>>,
    writer: Option<JoinHandle<()>>,
    faults: Receiver<String>,
    kept: Option<Arc<Record>>,
}

impl Autosave {
    /// Writes into `folder`, and calls `wake` only when that fails.
    pub fn start(folder: PathBuf, wake: Wake) -> Result<Self, String> {
        let ((orders, inbox), (outbox, faults)) = (mpsc::channel(), mpsc::channel());
        let report = move |fault| drop(outbox.send(fault).map(|()| wake()));
        let writer = std::thread::Builder::new().spawn(move || write(folder, &inbox, report));
        let writer = writer.map_err(|error| format!("cannot start a thread: {error}"))?;
        Ok(Self { orders: Some(orders), writer: Some(writer), faults, kept: None })
    }

    /// Keeps the unsaved changes of `session`, or none, in place of those kept so far.
    pub fn follow(&mut self, session: Option<&Session>) {
        let record = session.filter(|it| it.is_dirty()).map(Record::of);
        match (record, &self.kept) {
            (None, None) => {}
            (Some(new), Some(old)) if new.is_same(old) => {}
            (record, _) => {
                self.kept = record.map(Arc::new);
                self.order(self.kept.clone().map_or(Order::Forget, Order::Keep));
            }
        }
    }

    /// Takes over the `slot` that `session` has been recovered from.
    pub fn adopt(&mut self, slot: Slot, session: &Session) {
        self.order(Order::Adopt(slot));
        self.kept = Some(Arc::new(Record::of(session)));
        self.follow(Some(session));
    }

    /// Why changes are not being kept, once each time that this begins.
    pub fn fault(&self) -> Option<String> {
        self.faults.try_recv().ok()
    }

    fn order(&self, order: Order) {
        drop(self.orders.as_ref().map(|it| it.send(order)));
    }
}

impl Drop for Autosave {
    fn drop(&mut self) {
        self.orders = None;
        drop(self.writer.take().map(JoinHandle::join));
    }
}

fn write(folder: PathBuf, inbox: &Receiver<Order>, report: impl Fn(String)) {
    let (mut slot, mut is_failing) = (None::<Slot>, false);
    while let Ok(first) = inbox.recv() {
        let (due, mut next, mut latest) = (Instant::now() + DELAY, Some(first), None);
        while let Some(order) = next {
            let old = match order {
                Order::Keep(record) => {
                    latest = Some(record);
                    None
                }
                Order::Forget => {
                    latest = None;
                    slot.take()
                }
                Order::Adopt(new) => {
                    latest = None;
                    slot.replace(new)
                }
            };
            // What cannot be removed is offered later, and can be discarded then.
            drop(old.map(Slot::remove));
            let wait = due.checked_duration_since(Instant::now());
            next = wait.and_then(|wait| inbox.recv_timeout(wait).ok());
        }
        let Some(record) = latest else { continue };
        let own = slot.take().map_or_else(|| Slot::create(&folder), Ok);
        let written = own.and_then(|own| slot.insert(own).write(&record));
        let was_failing = std::mem::replace(&mut is_failing, written.is_err());
        if let Some(error) = written.err().filter(|_| !was_failing) {
            report(format!("unsaved changes cannot be kept in {}: {error}", folder.display()));
        }
    }
}
