//! From the keyboard to strokes.

use egui::{Event, ImeEvent, Key, Modifiers};

use crate::session::{Motion, Stroke};
use crate::window::message::Typing;

/// What `event` asks for, in an editor that shows a `page` of this many lines.
pub fn typing(event: &Event, page: isize) -> Option<Typing> {
    Some(Typing::Strike(match event {
        Event::Copy => return Some(Typing::Copy { cut: false }),
        Event::Cut => return Some(Typing::Copy { cut: true }),
        Event::Paste(text) => Stroke::Paste(text.clone()),
        Event::Text(text) | Event::Ime(ImeEvent::Commit(text))
            if !matches!(&**text, "" | "\n" | "\r") =>
        {
            if text.contains('\n') {
                Stroke::Paste(text.clone())
            } else {
                Stroke::Type(text.clone())
            }
        }
        Event::Key { key, modifiers, pressed: true, .. } => stroke(*key, *modifiers, page)?,
        _ => return None,
    }))
}

fn stroke(key: Key, Modifiers { command, shift, .. }: Modifiers, page: isize) -> Option<Stroke> {
    let sideways = if command { Motion::Word } else { Motion::Letter };
    let go = |motion| Stroke::Move(motion, shift);
    Some(match key {
        Key::ArrowLeft => go(sideways(false)),
        Key::ArrowRight => go(sideways(true)),
        Key::ArrowUp => go(Motion::Lines(-1)),
        Key::ArrowDown => go(Motion::Lines(1)),
        Key::PageUp => go(Motion::Lines(-page)),
        Key::PageDown => go(Motion::Lines(page)),
        Key::Home if command => go(Motion::To(0)),
        Key::End if command => go(Motion::To(usize::MAX)),
        Key::Home | Key::End => go(Motion::Edge(key == Key::End)),
        Key::Backspace | Key::Delete => Stroke::Erase(sideways(key == Key::Delete)),
        Key::Enter => Stroke::Break,
        Key::Tab => Stroke::Indent(!shift),
        Key::A if command => Stroke::Select(0..usize::MAX),
        Key::Z if command => Stroke::Travel(shift),
        Key::Y if command => Stroke::Travel(true),
        Key::Slash if command => Stroke::Comment,
        _ => return None,
    })
}
