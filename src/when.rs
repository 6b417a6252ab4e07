//! A time in a match, as somebody would name it.

use std::io::Write;
use std::str::FromStr;
use std::time::SystemTime;

use boresight_replay::Header;

const DAY_S: f64 = 86_400.0;
const FORMS: &str = "write a time of day such as 21:04:13 (UTC), 21:04+02:00 or 2026-03-14T21:04:13Z, or a time into \
                     the match such as 90s or 1:30.0";

/// A time in a match.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct When {
    time: Time,
    /// A time of day without seconds stands for its whole minute.
    pub span_s: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Time {
    IntoMatch(f64),
    /// Seconds since midnight, UTC.
    OfDay(f64),
    /// Seconds since 1970, UTC.
    Dated(f64),
}

impl When {
    /// The seconds from the start of the match. A time of day is the first such from an hour before that on.
    pub fn seconds_into(self, header: &Header) -> f64 {
        self.seconds_after(header.started_unix_ms as f64 / 1000.0)
    }

    /// The same for a file that has no time of day.
    pub fn seconds_without_clock(self) -> Option<f64> {
        if let Time::IntoMatch(seconds) = self.time { Some(seconds) } else { None }
    }

    /// Reads a flag's value, and says so if that can be read in two ways.
    pub fn of_flag(text: &str) -> Result<Self, &'static str> {
        let when = text.parse()?;
        let text = text.trim();
        if text.split(':').count() == 2 && text.bytes().all(|byte| byte == b':' || byte.is_ascii_digit()) {
            let note = "is taken for a time of day in UTC; for minutes and seconds into the match, write";
            _ = writeln!(crate::terminal::stderr(), "note: {text} {note} {text}.0");
        }
        Ok(when)
    }

    fn seconds_after(self, start_unix_s: f64) -> f64 {
        match self.time {
            Time::IntoMatch(seconds) => seconds,
            Time::OfDay(seconds) => (seconds - start_unix_s + 3600.0).rem_euclid(DAY_S) - 3600.0,
            Time::Dated(seconds) => seconds - start_unix_s,
        }
    }
}

impl FromStr for When {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_ascii_lowercase();
        if let Some(seconds) = by_the_stopwatch(&text) {
            return Ok(Self { time: Time::IntoMatch(seconds), span_s: 0.0 });
        }
        if text.contains(':') {
            return by_the_clock(&text).ok_or(FORMS);
        }
        let into_match = crate::flags::duration(&text).map_err(|_| FORMS)?;
        Ok(Self { time: Time::IntoMatch(into_match.as_secs_f64()), span_s: 0.0 })
    }
}

/// `M:S.F`, as `check` and its page print a time into the match.
fn by_the_stopwatch(text: &str) -> Option<f64> {
    let (minutes, seconds) = text.split_once(':').filter(|(_, seconds)| seconds.contains('.'))?;
    let seconds = seconds.parse::<f64>().ok().filter(|seconds| (0.0..60.0).contains(seconds))?;
    Some(f64::from(minutes.parse::<u32>().ok()?) * 60.0 + seconds)
}

/// `[DATE] H:M[:S] [am|pm] [ZONE]`, in lower case.
fn by_the_clock(text: &str) -> Option<When> {
    let date = text.get(..10).and_then(|date| humantime::parse_rfc3339(&format!("{date}T00:00:00Z")).ok());
    let text = if date.is_some() { text[10..].strip_prefix(['t', ' '])? } else { text }.replace(' ', "");
    let (clock, zone) = text.split_at(text.find(['+', '-', 'z', 'u', 'g']).unwrap_or(text.len()));
    let halves = [("am", 0), ("pm", 12)].into_iter();
    let half = halves.filter_map(|(suffix, hours)| Some((clock.strip_suffix(suffix)?, hours))).next();
    let mut parts = half.map_or(clock, |half| half.0).split(':');
    let hours = match (parts.next()?.parse::<u8>().ok()?, half) {
        (hours @ 1..=12, Some((_, added))) => hours % 12 + added,
        (hours @ 0..24, None) => hours,
        _ => return None,
    };
    let minutes = parts.next()?.parse::<u8>().ok().filter(|&minutes| minutes < 60)?;
    let seconds = match (parts.next(), parts.next()) {
        (None, _) => None,
        (Some(seconds), None) => Some(seconds.parse().ok().filter(|seconds| (0.0..60.0).contains(seconds))?),
        _ => return None,
    };
    let of_day_s = f64::from(hours) * 3600.0 + f64::from(minutes) * 60.0 + seconds.unwrap_or(0.0) - offset_s(zone)?;
    let time = match date {
        Some(date) => Time::Dated(date.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs_f64() + of_day_s),
        None => Time::OfDay(of_day_s),
    };
    Some(When { time, span_s: if seconds.is_some() { 0.0 } else { 60.0 } })
}

/// Nothing, `z`, or such as `+02:00`, `-0530` or `utc+2`.
fn offset_s(zone: &str) -> Option<f64> {
    let zone = ["z", "utc", "gmt"].into_iter().find_map(|name| zone.strip_prefix(name)).unwrap_or(zone);
    let Some(digits) = zone.strip_prefix(['+', '-']) else { return zone.is_empty().then_some(0.0) };
    let (hours, minutes) = match digits.split_once(':') {
        Some(both) => both,
        None if digits.len() == 4 => digits.split_at_checked(2)?,
        None => (digits, "0"),
    };
    let hours = hours.parse::<u8>().ok()?;
    let minutes = minutes.parse::<u8>().ok()?;
    let seconds = f64::from(hours) * 3600.0 + f64::from(minutes) * 60.0;
    (hours <= 14 && minutes < 60).then_some(if zone.starts_with('-') { -seconds } else { seconds })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// 2026-03-14T23:59:00Z
    const START_UNIX_S: f64 = 1_773_532_740.0;

    #[test]
    fn every_way_to_write_a_time_names_the_same_moment_across_midnight() {
        let into_match =
            ["90s", "1m 30s", "1:30.0", "00:00:30", "0:00:30.0Z", "12:00:30 AM", "02:00:30+02:00", "2:00:30 UTC+2"];
        let more = ["6:30:30pm-0530", "2026-03-15T00:00:30Z", "2026-03-14 19:00:30-05:00"];
        for text in into_match.into_iter().chain(more) {
            assert_eq!(text.parse::<When>().unwrap().seconds_after(START_UNIX_S), 90.0, "{text}");
        }
    }

    #[test]
    fn a_minute_may_begin_before_the_match() {
        let when: When = "23:59".parse().unwrap();
        assert_eq!((when.seconds_after(START_UNIX_S + 20.0), when.span_s), (-20.0, 60.0));
    }

    #[test]
    fn what_is_no_time_is_refused() {
        for text in
            ["", "90", "24:00", "12:60", "13:00pm", "1:2:3:4", "12:00 CET", "12:00+25", "12:00:nan", "2026-13-01 12:00"]
        {
            assert!(text.parse::<When>().is_err(), "{text}");
        }
    }

    proptest! {
        #[test]
        fn any_text_is_a_finite_time_or_none(text in "[0-9:+. TZapmé-]{0,26}") {
            prop_assert!(text.parse::<When>().ok().is_none_or(|when| when.seconds_after(START_UNIX_S).is_finite()));
        }
    }
}
