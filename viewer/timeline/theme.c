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
    .inks =
        {
            0xff3574cf,
            0xff2f8558,
            0xff4257b2,
            0xff7ab3ee,
            0xff8fbf4d,
            0xff24527f,
            0xff8a6a4f,
            0xff5f7f2a,
            [CLG_INK_WRITE] = 0xff127f8a,
            [CLG_INK_READ] = 0xff5ccbc4,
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
    .inks =
        {
            0xff3a78d0,
            0xff34875c,
            0xff5a70cc,
            0xff7ab0e6,
            0xff8ab653,
            0xff336694,
            0xff94745a,
            0xff65842f,
            [CLG_INK_WRITE] = 0xff17858f,
            [CLG_INK_READ] = 0xff58bfb9,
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
