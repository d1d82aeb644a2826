"""The names by which Life's best known objects go. They are shown, and never stored."""

lazy from samebits.search.records import SearchRecord

LIFE_NAMES = {
    "xs4_33": "block",
    "xs4_252": "tub",
    "xs5_253": "boat",
    "xs6_696": "beehive",
    "xs6_356": "ship",
    "xs6_25a4": "barge",
    "xs6_39c": "aircraft carrier",
    "xs6_bd": "snake",
    "xs7_2596": "loaf",
    "xs7_25ac": "long boat",
    "xs7_178c": "eater 1",
    "xs7_3lo": "long snake",
    "xs8_6996": "pond",
    "xs8_69ic": "mango",
    "xs8_25ak8": "long barge",
    "xs8_35ac": "long ship",
    "xs8_3pm": "shillelagh",
    "xs8_178k8": "tub with tail",
    "xs8_312ko": "canoe",
    "xs9_31ego": "integral sign",
    "xs9_4aar": "hat",
    "xs10_g8o652z01": "boat-tie",
    "xs12_g8o653z11": "ship-tie",
    "xs14_g88m952z121": "half-bakery",
    "xs14_69bqic": "paperclip",
    "xs14_g88b96z123": "big S",
    "xs16_g88m996z1221": "bipond",
    "xp2_7": "blinker",
    "xp2_7e": "toad",
    "xp2_318c": "beacon",
    "xp2_2a54": "clock",
    "xp2_31ago": "bipole",
    "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401": "pulsar",
    "xp4_37bkic": "mold",
    "xp5_idiidiz01w1": "octagon 2",
    "xp6_ccb7w66z066": "unix",
    "xp8_gk2gb3z11": "figure eight",
    "xp8_g3jgz1ut": "blocker",
    "xp14_j9d0d9j": "tumbler",
    "xp15_4r4z4r4": "pentadecathlon",
    "xq4_153": "glider",
    "xq4_6frc": "lightweight spaceship",
    "xq4_27dee6": "middleweight spaceship",
    "xq4_27deee6": "heavyweight spaceship",
}


def common_name(record: SearchRecord) -> str | None:
    """Return a record's common name, if it is one of these objects under Life on squares."""
    is_life = (record.tiling, record.rule) == ("square", "B3/S23")
    match record.scene:
        case {"automata": [{"neighbours": _}]}:
            return None
    return LIFE_NAMES.get(record.name) if is_life else None


def code_of(name: str) -> str | None:
    """Return the apgcode that has this common name, in any case."""
    return next((code for code, each in LIFE_NAMES.items() if each.lower() == name.lower()), None)
