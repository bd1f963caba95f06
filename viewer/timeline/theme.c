#include "viewer/timeline/theme.h"

static const ClgTheme light_theme = {
    .background = 0xffffffff,
    .panel = 0xfffafafa,
    .group = 0xfff0f1f3,
    .line = 0xffe2e3e6,
    .text = 0xff23262b,
    .faint_text = 0xff666b73,
    .accent = 0xff1c71d8,
    .busy = 0xff6f9fdc,
    .cpu = 0xff93c9a0,
    .saving = 0xff1b8553,
    .step = 0xffc3d0e2,
    .slow_step = 0xff8ea5c6,
    .range = 0xffbfe3df,
    .memory = {0xffcdd3dc, 0xff9fb4d0, 0xffb9c9df},
    .functions = {0xffe6dcc8, 0xffd3e2cf, 0xffd5dcef, 0xffe4e4dc, 0xffcfe3e8, 0xffe0d6e8},
    .states = {0xff5fb377, 0xffe8a33d, 0xffd9dde4, 0xff8e9fe0, 0xff8b9099},
    .inks =
        {
            0xff1d78dd,
            0xffecce18,
            0xff27ab6f,
            0xffabd4ff,
            0xff2b1d53,
            0xffcde788,
            0xff886630,
            0xff968fb4,
            [CLG_INK_WRITE] = 0xff005452,
            [CLG_INK_READ] = 0xff5fe0c4,
            [CLG_INK_OTHER_TRANSFER] = 0xff9dc4cf,
            [CLG_INK_MARKER] = 0xff8b9099,
            [CLG_INK_WAIT] = 0xfff3d38a,
            [CLG_INK_POLL] = 0xffdba93d,
            [CLG_INK_BUILD] = 0xffc3b5a5,
            [CLG_INK_CALL] = 0xff66768c,
        },
    .highlights =
        {
            [CLG_HIGHLIGHT_WAITING] = 0xffd8232f,
            [CLG_HIGHLIGHT_SERIALIZATION] = 0xffa233c2,
            [CLG_HIGHLIGHT_NEEDLESS] = 0xffd6197f,
            [CLG_HIGHLIGHT_OTHER_FINDINGS] = 0xffd15c00,
            [CLG_HIGHLIGHT_GAPS] = 0xff8d929b,
            [CLG_HIGHLIGHT_CRITICAL_PATH] = 0xff16181c,
        },
};

static const ClgTheme dark_theme = {
    .background = 0xff1e1e1e,
    .panel = 0xff242424,
    .group = 0xff2e2f31,
    .line = 0xff37383b,
    .text = 0xffeceef1,
    .faint_text = 0xffa0a5ad,
    .accent = 0xff78aeed,
    .busy = 0xff4a7fc2,
    .cpu = 0xff437d55,
    .saving = 0xff62d497,
    .step = 0xff445063,
    .slow_step = 0xff64799b,
    .range = 0xff2c5754,
    .memory = {0xff3e444d, 0xff4c6283, 0xff3f526e},
    .functions = {0xff554c3a, 0xff3d5040, 0xff3e4763, 0xff484a44, 0xff37505a, 0xff4e4259},
    .states = {0xff3f8f58, 0xffd9952f, 0xff3b3f47, 0xff6878c0, 0xff70757e},
    .inks =
        {
            0xff2e7ae7,
            0xffecce04,
            0xff31a868,
            0xffbbcafb,
            0xff5a4186,
            0xffb7ffac,
            0xff7b5228,
            0xfff3eaff,
            [CLG_INK_WRITE] = 0xff0a625e,
            [CLG_INK_READ] = 0xff65e8c2,
            [CLG_INK_OTHER_TRANSFER] = 0xff8cb1bb,
            [CLG_INK_MARKER] = 0xff8b9099,
            [CLG_INK_WAIT] = 0xff836b35,
            [CLG_INK_POLL] = 0xffc99c3c,
            [CLG_INK_BUILD] = 0xff6b6157,
            [CLG_INK_CALL] = 0xff9aa9bf,
        },
    .highlights =
        {
            [CLG_HIGHLIGHT_WAITING] = 0xffff6b6b,
            [CLG_HIGHLIGHT_SERIALIZATION] = 0xffdb8af0,
            [CLG_HIGHLIGHT_NEEDLESS] = 0xffff7ac0,
            [CLG_HIGHLIGHT_OTHER_FINDINGS] = 0xffffa04d,
            [CLG_HIGHLIGHT_GAPS] = 0xff858a93,
            [CLG_HIGHLIGHT_CRITICAL_PATH] = 0xffffffff,
        },
};

const ClgTheme *clg_theme(bool dark)
{
    return dark ? &dark_theme : &light_theme;
}

ClgHatch clg_highlight_hatch(ClgHighlight highlight)
{
    static const ClgHatch hatches[CLG_N_HIGHLIGHTS] = {
        [CLG_HIGHLIGHT_WAITING] = CLG_HATCH_FALLING,
        [CLG_HIGHLIGHT_SERIALIZATION] = CLG_HATCH_CROSSED,
        [CLG_HIGHLIGHT_NEEDLESS] = CLG_HATCH_RISING,
        [CLG_HIGHLIGHT_OTHER_FINDINGS] = CLG_HATCH_LEVEL,
        [CLG_HIGHLIGHT_GAPS] = CLG_HATCH_RISING,
    };
    return hatches[highlight];
}

ClgColour clg_colour_for_text_on(ClgColour colour)
{
    unsigned luma = (299 * (colour >> 16 & 255) + 587 * (colour >> 8 & 255) + 114 * (colour & 255));
    return luma > 140000 ? 0xff16181c : 0xffffffff;
}
