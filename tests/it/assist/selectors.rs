//! Which target each selector picks, and how a player changes that.

use boresight_client::assist::{Criterion, Selector, SwitchOrder, Tuning};
use boresight_client::{Buttons, PlayerId, Surface};

use super::range::{Enemy, Range, enemy};
use crate::stage::LASER;

const AIDS: &str = "visual_aids = true";

/// With the default field, the centre band reaches 5° to each side, and the middle ones 15°.
fn zones(enemies: &[Enemy]) -> Range {
    Range::new(&format!("{AIDS}\n[assist]\nselector = 'zones'"), enemies)
}

#[test]
fn zones_pick_in_the_centre_keep_in_the_middle_and_drop_outside() {
    assert_eq!(zones(&[enemy(0.0, 30.0), enemy(4.0, 20.0), enemy(8.0, 5.0)]).wait(0.1).target(), Some(2));
    let mut range = zones(&[enemy(0.0, 20.0)]);
    let targets = [10.0, 4.0, 14.0, 16.0, 14.0].map(|yaw| range.turn_to(yaw).target());
    assert_eq!(targets, [None, Some(1), Some(1), None, None]);
}

#[test]
fn zones_give_up_a_kept_target_only_for_a_nearer_one_in_the_centre() {
    for (other_m, target) in [(30.0, 1), (10.0, 2)] {
        let mut range = zones(&[enemy(0.0, 20.0), enemy(12.0, other_m)]);
        assert_eq!(range.turn_to(0.0).turn_to(12.0).target(), Some(target));
    }
}

#[test]
fn the_button_cycles_through_the_inner_bands_in_the_players_order() {
    let weak = Enemy { health: 0.2, ..enemy(-10.0, 30.0) };
    let enemies = [enemy(0.0, 20.0), enemy(10.0, 25.0), weak, enemy(20.0, 5.0)];
    for (order, targets) in [(SwitchOrder::LeftToRight, [3, 2, 1]), (SwitchOrder::Nearest, [2, 3, 1])] {
        let mut range = zones(&enemies);
        range.tuning = Tuning::default().with_switch_order(order);
        assert_eq!([(); 3].map(|()| range.wait(0.1).press_lock().target().unwrap()), targets, "{order:?}");
    }
    let mut range = zones(&enemies);
    range.tuning = Tuning::default().with_switch_order(SwitchOrder::Weakest);
    assert_eq!(range.turn_to(4.0).turn_to(-4.9).press_lock().press_lock().target(), Some(3));
}

#[test]
fn each_criterion_decides_between_equals_until_its_weight_is_zero() {
    for criterion in Criterion::ALL {
        let pick = |weight| {
            // Without the criterion, the first is slightly the better.
            let mut first = enemy(-30.0, 20.0);
            let mut second = enemy(-40.2, 20.0);
            match criterion {
                Criterion::Crosshair => {
                    first = enemy(-30.0, 19.0);
                    second = enemy(-36.0, 20.0);
                }
                Criterion::Distance => second = enemy(-40.2, 15.0),
                Criterion::Health => second.health = 0.3,
                // Sunk to the waist into the floor.
                Criterion::Exposure => {
                    first.feet.y = -1.0;
                    second = enemy(-42.0, 20.0);
                }
                _ => {}
            }
            let mut range = Range::new(AIDS, &[first, second]);
            range.tuning = Tuning::default().with_weight(criterion, weight);
            if criterion == Criterion::RecentHit {
                range.actor.hits.note(range.tick, PlayerId(2));
            }
            range.turn_to(-35.0).target().unwrap()
        };
        assert_eq!((pick(None), pick(Some(0.0))), (2, 1), "{criterion:?}");
    }
}

#[test]
fn weights_are_exponents_and_so_can_change_the_order() {
    let pick = |weights: &str| {
        Range::new(&format!("{AIDS}\n[assist.weights]\n{weights}"), &[enemy(1.0, 30.0), enemy(12.0, 10.0)])
            .wait(0.1)
            .target()
    };
    assert_eq!([pick(""), pick("distance = 2"), pick("distance = 2\ncrosshair = 2")], [Some(1), Some(2), Some(1)]);
}

#[test]
fn the_current_target_is_favoured_and_more_so_while_firing() {
    let target_after = |yaw: f32, buttons: Buttons| {
        let mut range = Range::new(AIDS, &[enemy(0.0, 20.0), enemy(14.0, 20.0)]);
        range.wait(0.1).look.yaw = yaw;
        for _ in 0..20 {
            _ = range.step(buttons);
        }
        range.target().unwrap()
    };
    assert_eq!(
        [target_after(9.0, Buttons::NONE), target_after(14.0, Buttons::NONE), target_after(14.0, Buttons::FIRE)],
        [1, 2, 1]
    );
}

#[test]
fn neither_selector_picks_through_a_wall_and_a_player_may_choose_either() {
    for (selector, beside) in [(Selector::Zones, None), (Selector::Utility, Some(1))] {
        let target = |yaw, wall| {
            let mut range = Range::with(AIDS, &[enemy(0.0, 20.0)], LASER, wall);
            range.tuning = Tuning::default().with_selector(Some(selector));
            range.turn_to(yaw).target()
        };
        assert_eq!([target(0.0, None), target(10.0, None), target(0.0, Some(Surface::Solid))], [Some(1), beside, None]);
    }
}
