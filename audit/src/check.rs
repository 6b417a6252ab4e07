//! The checks, and the one table of thresholds that traces and replays share.
//!
//! Each check scores encounters, never ticks, and a higher score is more suspect. A player is flagged only when a
//! lower confidence bound on the mean score passes a ceiling that lies beyond the best person measured.

use serde::Serialize;

/// One thing that is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Check {
    /// Shots land closer to a moving enemy than people manage.
    Precision,
    /// They land closer to one point of its body, in yaw and pitch together.
    AimPoint,
    /// That and `Tracking` together are beyond what people do, though neither alone may be.
    Combined,
    /// The look jumps towards an enemy as the shot leaves.
    Snapping,
    /// The look answers an enemy's changes of speed with no reaction time.
    Tracking,
    /// The look leaves its path for the shot alone, and comes straight back.
    SilentAim,
    /// The trigger follows the crosshair's arrival by the same short delay each time.
    Trigger,
    /// The look cancels the random part of recoil before it could have been seen.
    Recoil,
    /// The look undoes each kick of a fixed spray in one lone step.
    RecoilPattern,
    /// The look follows enemies who could be neither seen nor heard.
    Walls,
    /// Shots claim an older view than the player's other commands do.
    ViewTime,
    /// Commands keep coming for ticks far ahead.
    FastClock,
    /// Commands are held back until the player fires.
    Hoarding,
    /// Commands hold values that no client makes.
    ImpossibleFields,
}

/// What a check's scores are, which sets how they are bounded and shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scale {
    /// From 0 to 1: the share of encounters that bear a mark.
    Share,
    /// The same, where one chance event can mark several scores in a row. A few marks then prove nothing.
    ShareInRuns,
    /// From −1 to 1, with about this standard deviation between a person's encounters.
    Correlation(f64),
    /// Of any size, each with a mean of zero in honest play. Their mean counts against their root mean square.
    Chance,
    /// The negative logarithm of a ratio, with about this standard deviation.
    LogRatio(f64),
    /// No mean of scores, but a distance from the average person, which allows for how little is known.
    Deviations,
}

/// How one check is judged and told.
#[derive(Clone, Copy, Debug)]
pub struct Standard {
    pub(crate) scale: Scale,
    /// The mean scores of the least and the most suspect honest play that was measured.
    pub honest: [f64; 2],
    /// Whether `honest` comes from real people, and not from bots.
    pub from_people: bool,
    /// The ceiling for `review`.
    pub review: f64,
    /// The ceiling for `cheating`, for a check that can carry that verdict.
    pub cheating: Option<f64>,
    /// What was found, in a few words.
    pub(crate) headline: &'static str,
    /// What the figure is. `{}` stands for it.
    pub(crate) figure: &'static str,
    /// What is counted.
    pub(crate) unit: &'static str,
}

impl Check {
    /// Every check, in the order of reports.
    pub const ALL: &[Self] = &[
        Self::Precision,
        Self::AimPoint,
        Self::Combined,
        Self::Snapping,
        Self::Tracking,
        Self::SilentAim,
        Self::Trigger,
        Self::Recoil,
        Self::RecoilPattern,
        Self::Walls,
        Self::ViewTime,
        Self::FastClock,
        Self::Hoarding,
        Self::ImpossibleFields,
    ];

    /// The name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Precision => "precision",
            Self::AimPoint => "aim-point",
            Self::Combined => "combined",
            Self::Snapping => "snapping",
            Self::Tracking => "tracking",
            Self::SilentAim => "silent-aim",
            Self::Trigger => "trigger",
            Self::Recoil => "recoil",
            Self::RecoilPattern => "recoil-pattern",
            Self::Walls => "walls",
            Self::ViewTime => "view-time",
            Self::FastClock => "fast-clock",
            Self::Hoarding => "hoarding",
            Self::ImpossibleFields => "impossible-fields",
        }
    }

    /// Whether it reads what the server refused, and not the aim.
    pub(crate) fn is_rule(self) -> bool {
        self >= Self::ViewTime
    }

    /// The check's thresholds. The tests on real traces hold people's ranges to the data; those of bots are what
    /// the `cheats` benchmark prints.
    #[doc(hidden)]
    pub fn standard(self) -> Standard {
        match self {
            Self::Precision => Standard {
                scale: Scale::LogRatio(0.8),
                honest: [-0.36, 0.3],
                from_people: true,
                review: 0.5,
                cheating: Some(1.0),
                headline: "Aims more tightly than people do",
                figure: "shots at a moving enemy were off by {} of a person's usual error",
                unit: "encounters",
            },
            Self::AimPoint => Standard {
                scale: Scale::LogRatio(0.62),
                honest: [-0.5, 0.17],
                from_people: true,
                review: 0.4,
                cheating: Some(0.8),
                headline: "Holds one point of the body more tightly than people do",
                figure: "shots at a moving enemy were off one point of its body by {} of a person's usual error",
                unit: "encounters",
            },
            Self::Combined => Standard {
                scale: Scale::Deviations,
                honest: [-2.3, 2.5],
                from_people: true,
                review: 3.0,
                cheating: Some(4.5),
                headline: "Aims and tracks beyond what people do",
                figure: "aim point and tracking together lay {} standard deviations from the average person's",
                unit: "encounters",
            },
            Self::Snapping => Standard {
                scale: Scale::Share,
                honest: [0.0, 0.056],
                from_people: true,
                review: 0.2,
                cheating: Some(0.45),
                headline: "Snaps to enemies",
                figure: "the look jumped towards the enemy just as firing began in {}",
                unit: "encounters",
            },
            Self::Tracking => Standard {
                scale: Scale::Correlation(0.35),
                honest: [0.0, 0.26],
                from_people: true,
                review: 0.35,
                cheating: Some(0.55),
                headline: "Tracks with no reaction time",
                figure: "the look matched the enemy's changes of speed in the same instant, with a correlation of {}",
                unit: "encounters",
            },
            Self::SilentAim => Standard {
                scale: Scale::Share,
                honest: [0.0, 0.035],
                from_people: true,
                review: 0.08,
                cheating: Some(0.25),
                headline: "Shoots where the crosshair is not",
                figure: "the look left its path for the shot and came straight back in {}",
                unit: "encounters",
            },
            Self::Trigger => Standard {
                scale: Scale::Share,
                honest: [0.0, 0.19],
                from_people: true,
                review: 0.3,
                cheating: Some(0.55),
                headline: "Fires with a machine's timing",
                figure: "the shot came the same short time after the crosshair met the enemy in {}",
                unit: "first shots",
            },
            Self::Recoil => Standard {
                scale: Scale::Chance,
                honest: [-0.21, 0.29],
                from_people: false,
                review: 0.04,
                cheating: Some(0.25),
                headline: "Cancels recoil that nobody can foresee",
                figure: "the look opposed the random part of each kick before it could be seen, with a correlation of {}",
                unit: "shots",
            },
            Self::RecoilPattern => Standard {
                scale: Scale::Share,
                honest: [0.0, 0.14],
                from_people: false,
                review: 0.35,
                cheating: Some(0.6),
                headline: "Cancels a fixed spray as only a script does",
                figure: "the look undid the kick in one lone step in {}",
                unit: "shots of sprays",
            },
            Self::Walls => Standard {
                scale: Scale::ShareInRuns,
                honest: [0.0, 0.15],
                from_people: false,
                review: 0.07,
                cheating: None,
                headline: "Follows enemies through walls",
                figure: "the crosshair stayed with a moving enemy who could be neither seen nor heard in {}",
                unit: "quarter seconds with one ahead",
            },
            Self::ViewTime => Standard {
                scale: Scale::Share,
                honest: [0.0, 0.03],
                from_people: false,
                review: 0.1,
                cheating: Some(0.3),
                headline: "Shoots at where enemies used to be",
                figure: "the server had to refuse an old view for the shot alone in {}",
                unit: "trigger presses",
            },
            Self::FastClock => Standard {
                scale: Scale::Share,
                honest: [0.0, 0.0],
                from_people: false,
                review: 0.1,
                cheating: Some(0.3),
                headline: "Runs a fast clock",
                figure: "commands came far ahead of the match in {}",
                unit: "spans of 3 s",
            },
            Self::Hoarding => Standard {
                scale: Scale::Share,
                honest: [0.0, 0.05],
                from_people: false,
                review: 0.2,
                // A game that hitches at each first shot looks the same.
                cheating: None,
                headline: "Holds commands back",
                figure: "the link stalled just for the shot in {}",
                unit: "first shots",
            },
            Self::ImpossibleFields => Standard {
                scale: Scale::Share,
                honest: [0.0, 0.0],
                from_people: false,
                review: 0.02,
                cheating: Some(0.2),
                headline: "Sends what no client makes",
                figure: "the server met impossible values in {}",
                unit: "spans of 3 s",
            },
        }
    }
}

impl Scale {
    /// The figure that readers are given for a mean score.
    pub(crate) fn figure(self, score: f64) -> f64 {
        match self {
            Self::LogRatio(_) => libm::exp(-score),
            Self::Share | Self::ShareInRuns | Self::Correlation(_) | Self::Chance | Self::Deviations => score,
        }
    }

    /// The figure for a mean score, in words.
    pub(crate) fn show(self, score: f64) -> String {
        match self {
            Self::Correlation(_) | Self::Chance => format!("{score:.2}"),
            Self::Deviations => format!("{score:.1}"),
            Self::Share | Self::ShareInRuns | Self::LogRatio(_) => format!("{:.0}%", self.figure(score) * 100.0),
        }
    }
}
