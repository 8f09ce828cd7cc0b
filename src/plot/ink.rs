use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::model::Call;

/// Light or dark.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Theme {
    Light,
    Dark,
}

/// A colour by its meaning; the theme gives its value. All are told apart by colour-blind readers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ink {
    /// The background.
    Paper,
    /// Text and emphasised lines.
    Text,
    /// Secondary text, axes, and data of no particular meaning.
    Muted,
    /// Grid lines.
    Grid,
    /// What is missing or not assessed.
    Missing,
    /// Red, for gains only.
    Gain,
    /// Blue, for losses only.
    Loss,
    /// Amber, for uncertain calls and warnings.
    Caution,
    /// The n-th category; eight colours repeat.
    Series(u8),
    /// From -1 (loss) through the background to 1 (gain).
    Diverging(f32),
    /// From 0 to 1, dark purple to yellow.
    Sequential(f32),
    /// From 0 (the background) to 1 (the text).
    Shade(f32),
}

/// Okabe and Ito's palette, with the hues nearest to gain and loss last.
const SERIES: [u32; 8] = [0x009E73, 0x7B52AB, 0xE69F00, 0x56B4E9, 0xCC79A7, 0x8A8635, 0x0072B2, 0xD55E00];
const VIRIDIS: [u32; 5] = [0x440154, 0x3B528B, 0x21918C, 0x5EC962, 0xFDE725];

fn channels(colour: u32) -> [u8; 3] {
    let [_, red, green, blue] = colour.to_be_bytes();
    [red, green, blue]
}

fn ramp(stops: &[[u8; 3]], share: f32) -> [u8; 3] {
    let place = share.clamp(0.0, 1.0) * (stops.len() - 1) as f32;
    let index = (place as usize).min(stops.len() - 2);
    let (from, to) = (stops[index].map(f32::from), stops[index + 1].map(f32::from));
    [0, 1, 2].map(|channel| (from[channel] + (to[channel] - from[channel]) * (place - index as f32)).round() as u8)
}

impl Ink {
    /// The colour of the `index`-th category.
    pub fn series(index: usize) -> Self {
        Self::Series((index % SERIES.len()) as u8)
    }

    /// Red for a positive sign, blue for a negative one, else grey.
    pub fn of_sign(sign: i8) -> Self {
        [Self::Loss, Self::Muted, Self::Gain][(sign.signum() + 1) as usize]
    }

    /// The colour of a call.
    pub fn of_call(call: Call) -> Self {
        match call {
            Call::Gain => Self::Gain,
            Call::Loss => Self::Loss,
            Call::Neutral => Self::Paper,
            Call::Uncertain => Self::Caution,
            Call::NotAssessed => Self::Missing,
        }
    }

    /// Red, green and blue.
    pub fn rgb(self, theme: Theme) -> [u8; 3] {
        let pick = |light, dark| channels(if theme == Theme::Light { light } else { dark });
        match self {
            Self::Diverging(value) | Self::Sequential(value) | Self::Shade(value) if value.is_nan() => {
                Self::Missing.rgb(theme)
            }
            Self::Paper => pick(0xFFFFFF, 0x171B22),
            Self::Text => pick(0x1B2230, 0xE6EAF0),
            Self::Muted => pick(0x667085, 0x98A2B3),
            Self::Grid => pick(0xDDE1E8, 0x333A46),
            Self::Missing => pick(0xD5D8DD, 0x3C424C),
            Self::Gain => pick(0xCF2E35, 0xF2595A),
            Self::Loss => pick(0x2468C2, 0x4D97F0),
            Self::Caution => pick(0xD99100, 0xF0B429),
            Self::Series(index) => channels(SERIES[usize::from(index) % SERIES.len()]),
            Self::Diverging(value) if value < 0.0 => ramp(
                &[Self::Paper.rgb(theme), pick(0x7FB0E3, 0x24568F), Self::Loss.rgb(theme), pick(0x0B3272, 0xB5D8FF)],
                -value,
            ),
            Self::Diverging(value) => ramp(
                &[Self::Paper.rgb(theme), pick(0xF0958A, 0x8C3236), Self::Gain.rgb(theme), pick(0x7A0A1C, 0xFFC2B8)],
                value,
            ),
            Self::Sequential(value) => ramp(&VIRIDIS.map(channels), value),
            Self::Shade(value) => ramp(&[Self::Paper.rgb(theme), Self::Text.rgb(theme)], value),
        }
    }
}
