//! Undo and redo, on snapshots that share all that they have in common.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::Serialize;

use crate::document::{Document, Table};

const MOST_STEPS: usize = 1000;

/// A document with its earlier and later states.
pub struct History {
    past: VecDeque<Arc<Document>>,
    current: Arc<Document>,
    future: Vec<Arc<Document>>,
    /// The gesture that made the current state, while it may still add to it.
    gesture: Option<u64>,
}

impl History {
    /// A history with nothing to undo.
    pub fn new(document: Document) -> Self {
        Self { past: VecDeque::new(), current: Arc::new(document), future: vec![], gesture: None }
    }

    /// The document as it is now.
    pub fn current(&self) -> &Arc<Document> {
        &self.current
    }

    /// Every state that undo and redo can reach.
    pub fn states(&self) -> impl Iterator<Item = &Document> {
        self.past.iter().chain([&self.current]).chain(&self.future).map(Arc::as_ref)
    }

    /// Makes `document` the current state. Commits of one `gesture` in a row are one step.
    pub fn commit(&mut self, document: Document, gesture: Option<u64>) {
        if is_same(&document, &self.current) {
            return;
        }
        let before = std::mem::replace(&mut self.current, Arc::new(document));
        if gesture.is_none() || gesture != self.gesture {
            self.past.push_back(before);
        }
        if self.past.len() > MOST_STEPS {
            self.past.pop_front();
        }
        self.future.clear();
        self.gesture = gesture;
    }

    /// Makes the next commit a step of its own.
    pub fn end_gesture(&mut self) {
        self.gesture = None;
    }

    /// Takes back all that `gesture` did, if it is still going on.
    pub fn abandon(&mut self, gesture: u64) {
        if self.gesture == Some(gesture) {
            self.undo();
            self.future.clear();
        }
    }

    /// Whether there is a step to undo.
    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    /// Whether there is a step to redo.
    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    /// Goes back one step, if there is one.
    pub fn undo(&mut self) {
        self.gesture = None;
        if let Some(earlier) = self.past.pop_back() {
            self.future.push(std::mem::replace(&mut self.current, earlier));
        }
    }

    /// Goes forward one step, if there is one.
    pub fn redo(&mut self) {
        if let Some(later) = self.future.pop() {
            self.past.push_back(std::mem::replace(&mut self.current, later));
        }
    }
}

/// Tables are equal in any order, but the order of entries is the user's, and may have a meaning.
fn is_same(a: &Document, b: &Document) -> bool {
    fn same<T: PartialEq + Serialize>(a: &Table<Arc<T>>, b: &Table<Arc<T>>) -> bool {
        let mut changed = a.values().zip(b.values()).filter(|(a, b)| !Arc::ptr_eq(a, b));
        a.keys().eq(b.keys()) && changed.all(|(a, b)| a == b && text(a) == text(b))
    }
    fn text(value: &impl Serialize) -> Option<String> {
        serde_json::to_string(value).ok()
    }
    let shared =
        |it: &Document| text(&(&it.top, &it.settings, &it.types, &it.constants, &it.externs));
    same(&a.designs, &b.designs) && same(&a.layout, &b.layout) && shared(a) == shared(b)
}
