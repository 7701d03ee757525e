use proptest::{prelude::*, sample::select};

use super::Formula;
use crate::{
    diagnostic::Diagnostic,
    testing::{check, check_text},
};

/// The value with `x` at 3 and `influence` at 1.5, or the error.
fn eval(text: &str) -> Result<f64, Diagnostic> {
    Ok(Formula::parse(text, &["x".into(), "influence".into()])?.eval(&[3.0, 1.5]))
}

#[test]
fn operators_numbers_and_functions_keep_the_rules_of_version_1() {
    for (text, expected) in [
        ("2 ^ 3 ^ 2", 512.0),
        ("-x ^ 2", 9.0),
        ("2 * 7 % 4", 6.0),
        ("24 / 4 / 2 - 1 - 1", 1.0),
        ("0.1 + 0.2 + 0.3", 0.1 + (0.2 + 0.3)),
        ("-7 % 4 + mod(-7, 4) * 10", 7.0),
        ("0.1 + 0.2 == 0.3", 1.0),
        ("3 > 2 > 1", 0.0),
        ("(0 || 5) + (2 and 7) + !x", 12.0),
        ("1 or 0 && 0", 1.0),
        ("2k + 500m + 1e-1 * 5 + .5", 2001.5),
        ("max[1; 2, [x]]", 3.0),
        ("log(1000) + log(2, 8) + round(0.5, 1.3) + sign(0) + int(-1.5)", 7.5),
        ("sqrt(x * x) + clamp(2, 0, influence)", 4.5),
        ("min(1, NaN) + min(2, inf)", 3.0),
        ("print(\"x is\", x)", 3.0),
        ("1 / 0", 0.0),
    ] {
        assert_eq!(eval(text), Ok(expected), "{text}");
    }
}

#[test]
fn errors_name_the_cause_and_the_place() {
    for (text, expected) in [
        ("sqrt(influense)", "nothing is called `influense` at this point; did you mean `influence`?"),
        ("sqr(x)", "there is no function `sqr`; did you mean `sqrt`?"),
        ("pow(x)", "`pow` takes 2 arguments, not 1"),
        ("log()", "`log` takes 1 or 2 arguments, not 0"),
        ("2 * / x", "`2 * / x` is not a formula (expected a value at character 5)"),
        ("2µ x", "`2µ x` is not a formula (expected an operator at character 4)"),
        ("(1 + x", "`(1 + x` is not a formula (expected `)` at its end)"),
        ("1.2.3", "`1.2.3` is not a formula (`1.2.3` is not a number at character 1)"),
    ] {
        assert_eq!(eval(text).unwrap_err().to_string(), expected);
    }
}

#[test]
fn length_and_depth_are_limited() {
    let nested = |depth| eval(&format!("{}x{}", "abs(".repeat(depth), ")".repeat(depth)));
    assert_eq!(nested(40), Ok(3.0));
    assert!(nested(41).unwrap_err().to_string().contains("nests more than 40 deep"));
    assert!(eval(&"-".repeat(4000)).unwrap_err().to_string().contains("nests more than 40 deep"));
    assert_eq!(eval(&["1"; 2048].join("+")), Ok(2048.0));
    assert!(eval(&["1"; 2049].join("+")).unwrap_err().to_string().contains("longer than 4096 bytes"));
}

#[test]
fn mutated_formulas_are_refused_or_give_a_finite_number() {
    let sample = "clamp(-x ^ 2.5e-1 % 3µ, [0], print(\"a\"; 2k)) / pi() >= !influence || 1 and log(2, x)";
    check_text(2000, sample, |text| eval(text).inspect(|value| assert!(value.is_finite(), "{text}")).is_ok());
}

#[test]
fn random_bracketed_formulas_match_direct_arithmetic() {
    let leaf = prop_oneof![(-9..9).prop_map(|n: i32| (n.to_string(), f64::from(n))), Just(("x".to_owned(), 3.0))];
    let tree = leaf.prop_recursive(6, 40, 2, |inner: BoxedStrategy<(String, f64)>| {
        (inner.clone(), select(vec!['+', '-', '*', '/', 'm']), inner).prop_map(|((a, x), operator, (b, y))| {
            let infix = format!("({a} {operator} {b})");
            match operator {
                '+' => (infix, x + y),
                '-' => (infix, x - y),
                '*' => (infix, x * y),
                '/' => (infix, x / y),
                _ => (format!("mod({a}, {b})"), x.rem_euclid(y)),
            }
        })
    });
    check(500, tree, |(text, value)| {
        assert_eq!(eval(&text), Ok(if value.is_finite() { value } else { 0.0 }), "{text}")
    });
}
