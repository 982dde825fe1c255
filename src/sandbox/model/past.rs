//! What the sandbox does with its last seconds: rewinds them, or saves them as a clip.

use std::collections::BTreeMap;
use std::time::Instant;

use super::Sandbox;
use super::matter::{self, CopyPurpose};
use crate::commands::error::Error;
use crate::commands::export::Form;
use crate::sandbox::files::clip::ClipWriter;
use crate::sandbox::input::pour::POUR;
use crate::sandbox::playback::rewind::{RewindBy, Rewound};
use crate::sandbox::world::carrier::Carrier;
use crate::sim::command::Command;
use crate::workers::SimError;

fn check_past(sandbox: &Sandbox) -> Result<(), Error> {
    let reason = if sandbox.player.is_previewing() {
        "Close the editor first: its preview has a timeline of its own"
    } else if sandbox.player.history.is_too_large {
        "This scene is too large for its past to be kept"
    } else if sandbox.player.rewindable_steps() == 0 {
        "Nothing has happened yet"
    } else {
        return Ok(());
    };
    Err(Error::Impossible(reason.into()))
}

pub(super) fn begin_rewind(by: RewindBy, sandbox: &mut Sandbox) -> Result<(), Error> {
    if sandbox.player.is_occupied() || sandbox.player.playback.is_seeking() {
        return Ok(());
    }
    check_past(sandbox)?;
    sandbox.drop_all();
    sandbox.hand.pour.stop(&mut sandbox.player.simulation);
    matter::remember(CopyPurpose::Undo, sandbox);
    Ok(sandbox.player.begin_rewind(by)?)
}

/// Call it once a frame.
pub(super) fn follow_rewind(now: Instant, sandbox: &mut Sandbox) -> Result<(), SimError> {
    let Some(rewound) = sandbox.player.follow_rewind(now)? else { return Ok(()) };
    if let Rewound::To(step) = rewound {
        go_on_from(step, sandbox)?;
    }
    sandbox.player.playback.set_held(false, &mut sandbox.player.simulation)
}

/// Makes the `step` on show the present, for the document and the recording too.
fn go_on_from(step: u64, sandbox: &mut Sandbox) -> Result<(), SimError> {
    let Sandbox { world, player, files, matter, .. } = sandbox;
    let (last_kept, taken_back) = player.history.cut_after(step, &mut player.simulation);
    if let Some(recorder) = &mut files.recorder {
        recorder.rewound(step);
    }
    let edits_matter = |command: &Command| {
        matches!(command, Command::Matter(_) | Command::Clear | Command::Hold(_) | Command::Place(POUR, Some(_)))
    };
    world.sender.rewind(last_kept, taken_back.iter().any(edits_matter), &mut world.document);
    // A rewind does not undo edits to effects, so they are sent again. A button that was down at that step is released.
    let mut loads = BTreeMap::new();
    for command in taken_back {
        if let Command::Load(effect, _) = command {
            loads.insert(effect, command);
        }
    }
    let present = [Command::Force(None), Command::Place(POUR, None), Command::ClearBelow(matter.cleared_below())];
    for command in loads.into_values().chain(present).chain(Carrier::commands_to_drop_all()) {
        player.simulation.send(command)?;
    }
    Ok(())
}

pub(super) fn start_clip(form: Form, sandbox: &mut Sandbox) -> Result<(), Error> {
    if sandbox.files.clip.is_some() {
        return Err(Error::Impossible("A clip is being saved already".into()));
    }
    check_past(sandbox)?;
    let player = &sandbox.player;
    let Some(past) = player.history.past(&player.simulation) else { return Ok(()) };
    sandbox.files.clip = Some(ClipWriter::start(past, player.shown.step, sandbox.picture(Instant::now()), form)?);
    sandbox.hud.notice.tell("The last seconds are being saved. Play on meanwhile");
    Ok(())
}
