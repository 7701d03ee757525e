use super::*;
use crate::param::ParamValue;

pub fn parse(text: &str) -> Result<Effect> {
    let shader = Shader::parse(Source { path: "Mine.fs".into(), text: text.into() }, &mut Default::default())?;
    effect::build(&shader, PictureInputs::default())
}

#[test]
fn headers_load_as_people_write_them() {
    let effect = parse(
        r#"/* A licence first. */ // And a remark.
        /*{
          // Why not.
          "inputs": [
            { "NAME": "quoted", "TYPE": "float", "DEFAULT": "0.25", "MAX": "2", },
            { "NAME": "bare", "TYPE": "float", "MIN": 2, "MAX": 4 },
            { "NAME": "outside", "TYPE": "Float", "DEFAULT": 7, "MAX": 1 },
            { "NAME": "on", "TYPE": "bool", "DEFAULT": "true" },
            { "NAME": "speed", "TYPE": "float", "DEFAULT": 0.5 },
          ],
        }*/"#,
    )
    .unwrap();
    let default = |name| effect.params[effect.param(name).unwrap()].default.clone();
    assert_eq!(
        ["quoted", "bare", "outside", "on", "inputs/speed", "speed"].map(default),
        [0.25, 3.0, 7.0, 1.0, 0.5, 1.0].map(ParamValue::Number)
    );
}

#[test]
fn each_wrong_header_has_its_line_and_cause() {
    let passes = format!("/*{{\n\"PASSES\": [{}] }}*/", "{},".repeat(65));
    let colour = "/*{ \"INPUTS\": [\n{ \"NAME\": \"a\", \"TYPE\": \"colour\" }] }*/";
    let target = |width| format!("/*{{ \"PASSES\": [\n{{ \"TARGET\": \"a\", \"WIDTH\": {width} }}] }}*/");
    for (text, expected) in [
        ("\n<!DOCTYPE html>\n<html>/*{}*/", ":1: this is an HTML page"),
        ("void main() {}", ":1: this is not ISF"),
        ("\n/*{", ":2: the header never ends"),
        ("/*{\n\"INPUTS\": [\n}*/", ":3: the header is not JSON"),
        ("/*{\n\"ISFVSN\": \"3\" }*/", ":2: this is ISF 3"),
        (colour, ":2: the input `a` cannot be of the `TYPE` `colour`; did you mean `color`?"),
        (&target("1e9"), ":2: the target `a` is too large"),
        (&target("\"$b\""), ":2: the size `$b` uses `$b`, which is not an input"),
        (&passes, ":2: `PASSES` has 65 entries, and the limit is 64"),
    ] {
        let error = format!("{:#}", parse(text).err().unwrap());
        assert!(error.starts_with(&format!("Mine.fs{expected}")), "{text}\ngave: {error}");
    }
}
