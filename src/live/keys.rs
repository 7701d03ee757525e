//! The keyboard shortcuts of the output windows.

use winit::keyboard::{Key, KeyCode, ModifiersState, NamedKey, PhysicalKey};

use afterimage_core::command::{Arg, Command, Global};

pub const HELP: &str = "Keys: ←/→ scenes, 1-9 a scene, B blackout, Z freeze, C clear, T tap, D downbeat, A autopilot, P test pattern, F fullscreen, Ctrl+Q quits";

/// What an event in a window asks for.
#[derive(Debug, PartialEq)]
pub enum WindowAction {
    Send(Command),
    ToggleFullscreen,
    Quit,
}

/// The character that a key stands for. Digits go by the key's position, since AZERTY has them under Shift. Letters go
/// by the layout, and by their position on a US keyboard where the layout's script is not Latin.
fn character(key: &Key, physical_key: PhysicalKey) -> String {
    use KeyCode::*;
    const DIGITS: [KeyCode; 9] = [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9];
    const LETTERS: [KeyCode; 9] = [KeyA, KeyB, KeyC, KeyD, KeyF, KeyP, KeyQ, KeyT, KeyZ];
    /// Where Unicode's Greek block starts.
    const FIRST_NOT_LATIN: char = '\u{370}';

    let text = key.to_text().unwrap_or_default().to_lowercase();
    let is_latin = !text.starts_with(|first| first >= FIRST_NOT_LATIN);
    let digit = DIGITS.into_iter().zip('1'..).filter(|_| text.parse::<u8>().is_err());
    let letter = LETTERS.into_iter().zip("abcdfpqtz".chars()).filter(|_| !is_latin);
    digit.chain(letter).find(|(code, _)| physical_key == *code).map_or(text.clone(), |(_, character)| character.into())
}

/// `None` for a key that is no shortcut.
pub fn action(key: &Key, physical_key: PhysicalKey, modifiers: ModifiersState) -> Option<WindowAction> {
    let fire = |global: Global| Some(WindowAction::Send(Command::set(global.address(), [])));
    let toggle = |global: Global| Some(WindowAction::Send(Command::Toggle(global.address())));
    let go = |scene: u8| WindowAction::Send(Command::set(Global::Go.address(), [Arg::Number(scene.into())]));
    let letter = character(key, physical_key);
    if modifiers.control_key() || modifiers.super_key() {
        return (letter == "q").then_some(WindowAction::Quit);
    }
    match (key, letter.as_str()) {
        (Key::Named(NamedKey::ArrowRight | NamedKey::PageDown | NamedKey::Space), _) => fire(Global::Next),
        (Key::Named(NamedKey::ArrowLeft | NamedKey::PageUp), _) => fire(Global::Previous),
        (Key::Named(NamedKey::F11), _) | (_, "f") => Some(WindowAction::ToggleFullscreen),
        (_, "b") => toggle(Global::Blackout),
        (_, "z") => toggle(Global::Freeze),
        (_, "c") => fire(Global::Clear),
        (_, "t") => fire(Global::Tap),
        (_, "d") => fire(Global::Downbeat),
        (_, "p") => toggle(Global::TestPattern),
        (_, "a") => toggle(Global::Autopilot),
        (_, digit) => digit.parse().ok().map(go),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_work_on_every_layout_and_a_latin_one_keeps_its_own_letters() {
        let press =
            |text: &str, code, modifiers| action(&Key::Character(text.into()), PhysicalKey::Code(code), modifiers);
        let plain = |text, code| press(text, code, ModifiersState::empty());
        let (blackout, second) = (plain("b", KeyCode::KeyB), plain("2", KeyCode::Digit2));
        assert!(blackout.is_some() && second.is_some());
        // Russian, Greek and Dvorak.
        for (text, code) in [("и", KeyCode::KeyB), ("Β", KeyCode::KeyB), ("b", KeyCode::KeyN)] {
            assert_eq!(plain(text, code), blackout);
        }
        // AZERTY, Czech and the keypad.
        for (text, code) in [("é", KeyCode::Digit2), ("ě", KeyCode::Digit2), ("2", KeyCode::Numpad2)] {
            assert_eq!(plain(text, code), second);
        }
        // Dvorak and BÉPO.
        assert_eq!([plain("x", KeyCode::KeyB), plain("à", KeyCode::KeyZ)], [None, None]);
        let with_control = |text| press(text, KeyCode::KeyQ, ModifiersState::CONTROL);
        assert_eq!([with_control("й"), with_control("a")], [Some(WindowAction::Quit), None]);
    }
}
