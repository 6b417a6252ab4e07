//! One carried gun's ammunition, and the tasks that keep it from firing: raising and reloading.

use serde::{Deserialize, Serialize};

use crate::math::Limit;
use crate::weapon::{Weapon, micros};

/// The state of the gun in one slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct GunState {
    pub rounds: u16,
    /// `None` never runs out.
    pub reserve: Option<u32>,
    /// The time until it can fire again. Each gun has its own, so that switching away and back gains nothing.
    pub cycling_us: u32,
}

/// A timed action during which the gun cannot fire.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Task {
    pub kind: TaskKind,
    pub left_us: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum TaskKind {
    Raise,
    ChangeMagazine,
    LoadShell,
    /// Loading a shell, after which the player wants to fire.
    LoadLastShell,
    CloseAction,
}

impl Task {
    pub fn new(kind: TaskKind, duration_s: f32) -> Self {
        Self { kind, left_us: micros(duration_s) }
    }
}

impl GunState {
    pub fn full(weapon: &Weapon) -> Self {
        Self { rounds: weapon.magazine(), reserve: weapon.spec().ammo.reserve, cycling_us: 0 }
    }

    /// How many rounds could be loaded.
    fn loadable(&self, weapon: &Weapon) -> u16 {
        let room = weapon.magazine().saturating_sub(self.rounds);
        self.reserve.map_or(room, |reserve| reserve.min(room.into()) as u16)
    }

    fn load(&mut self, rounds: u16) {
        self.rounds += rounds;
        self.reserve = self.reserve.map(|reserve| reserve - u32::from(rounds));
    }

    /// The first task of a reload, if there is anything to load.
    pub fn start_reload(&self, weapon: &Weapon) -> Option<Task> {
        let ammo = &weapon.spec().ammo;
        (self.loadable(weapon) > 0).then(|| match ammo.shells {
            Some(shells) => Task::new(TaskKind::LoadShell, shells.start_s + ammo.reload_s),
            None => {
                let empty_s = ammo.reload_empty_s.filter(|_| self.rounds == 0);
                Task::new(TaskKind::ChangeMagazine, empty_s.unwrap_or(ammo.reload_s))
            }
        })
    }

    /// How far the reload that `task` belongs to has come, if it belongs to one.
    pub fn reload_share(&self, weapon: &Weapon, task: Task) -> Option<f32> {
        let ammo = &weapon.spec().ammo;
        let done_of = |whole_s: f32| (1.0 - task.left_us as f32 / 1e6 / whole_s).at_least(0.0).at_most(1.0);
        match task.kind {
            TaskKind::Raise => None,
            TaskKind::ChangeMagazine => {
                Some(done_of(ammo.reload_empty_s.filter(|_| self.rounds == 0).unwrap_or(ammo.reload_s)))
            }
            TaskKind::LoadShell | TaskKind::LoadLastShell => {
                let rounds_after = f32::from(self.rounds) + f32::from(self.loadable(weapon).max(1));
                Some((f32::from(self.rounds) + done_of(ammo.reload_s)) / rounds_after)
            }
            TaskKind::CloseAction => Some(1.0),
        }
    }

    /// Completes a task, and returns the one that follows from it.
    pub fn finish(&mut self, weapon: &Weapon, task: TaskKind) -> Option<Task> {
        let ammo = &weapon.spec().ammo;
        match task {
            TaskKind::Raise | TaskKind::CloseAction => None,
            TaskKind::ChangeMagazine => {
                self.load(self.loadable(weapon));
                None
            }
            TaskKind::LoadShell | TaskKind::LoadLastShell => {
                self.load(self.loadable(weapon).min(1));
                Some(if task == TaskKind::LoadShell && self.loadable(weapon) > 0 {
                    Task::new(TaskKind::LoadShell, ammo.reload_s)
                } else {
                    Task::new(TaskKind::CloseAction, ammo.shells.map_or(0.0, |shells| shells.end_s))
                })
            }
        }
    }
}
