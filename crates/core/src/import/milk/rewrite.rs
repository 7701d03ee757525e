//! Rewrites equations so that their loops and buffers have limits, and `rand` means what their author knew. The interpreter
//! bounds only a single loop, and lets each buffer grow to 64 MiB.

/// The highest index of a buffer, as in MilkDrop 2.
const LAST_INDEX: usize = (1 << 20) - 1;

/// A bracket that is open.
struct Group {
    /// The function that it calls, in lower case. Empty for plain brackets, and `[` for an index.
    function: String,
    /// Where it starts in the output, with its function's name.
    start: usize,
    /// Where each argument starts in the output.
    arguments: Vec<usize>,
    /// How long the input was at its start.
    offset: usize,
}

/// Returns `code` with each loop paying for its rounds from the variable `fuel`, and ending when that is used up. A round
/// costs the length of the loop's text. `code` must have compiled. With `floors_rand`, random numbers are whole.
pub fn rewritten(code: &str, fuel: &str, floors_rand: bool) -> String {
    let (mut output, mut open) = (String::new(), Vec::<Group>::new());
    // Where the last name, number or bracket starts in the output.
    let mut operand = 0;
    for (offset, token) in tokens(code) {
        match token {
            "(" | "[" => {
                let follows_operand = output.trim_end().ends_with(|last: char| is_in_word(last) || ")]".contains(last));
                let start = if follows_operand { operand } else { output.len() };
                let function = if token == "[" { token.into() } else { output[start..].trim().to_lowercase() };
                output += token;
                open.push(Group { function, start, arguments: vec![output.len()], offset });
            }
            ")" | "]" if let Some(group) = open.pop() => {
                let rewritten = group.rewritten(&output, offset - group.offset, fuel, floors_rand);
                output += token;
                if let Some(rewritten) = rewritten {
                    output.replace_range(group.start.., &rewritten);
                }
                operand = group.start;
            }
            _ => {
                operand = if token.trim().is_empty() { operand } else { output.len() };
                output += token;
                if let Some(group) = open.last_mut().filter(|_| token == ",") {
                    group.arguments.push(output.len());
                }
            }
        }
    }
    output
}

impl Group {
    /// `output` ends with its last argument. `None` if it stays as it is.
    fn rewritten(&self, output: &str, length: usize, fuel: &str, floors_rand: bool) -> Option<String> {
        let ends = self.arguments.iter().skip(1).map(|start| start - 1).chain([output.len()]);
        let arguments: Vec<_> = self.arguments.iter().zip(ends).map(|(start, end)| &output[*start..end]).collect();
        let index = |index: &str| format!("min(({index}),{LAST_INDEX})");
        // A count that is not a number fails the comparison, and so is 0.
        let paid = |count: &str, cost: usize| {
            format!(
                "({fuel}n=({count});{fuel}n=if({fuel}n>0,min({fuel}n,{fuel}/{cost}),0);{fuel}-={fuel}n*{cost};{fuel}n+0)"
            )
        };
        let function = &*self.function;
        Some(match (function, &arguments[..]) {
            ("loop", [count, body]) => format!("loop({},{body})", paid(count, length)),
            ("while", [body]) => format!("while(({body})&&({fuel}=max({fuel}-{length},0))>0)"),
            ("rand", [limit]) if floors_rand => format!("floor(rand({limit}))"),
            ("megabuf" | "gmegabuf" | "_mem" | "_gmem", [at]) => format!("{function}({})", index(at)),
            ("memset" | "memcpy", [to, from, count]) => {
                let from = if function == "memcpy" { index(from) } else { from.to_string() };
                format!("{function}({},{from},{})", index(to), paid(&index(count), 1))
            }
            ("[", [offset]) => {
                let offset = if offset.trim().is_empty() { "0" } else { offset };
                match output[self.start..self.arguments[0] - 1].trim() {
                    base if base.eq_ignore_ascii_case("gmem") => format!("gmegabuf({})", index(offset)),
                    base => format!("megabuf({})", index(&format!("({base})+({offset})"))),
                }
            }
            _ => return None,
        })
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_.$'".contains(letter)
}

/// Each word, character constant and other character with its offset. A comment is a space.
fn tokens(code: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (end, &code[end..]);
        let first = rest.chars().next()?;
        if let Some(comment) = rest.strip_prefix("/*") {
            end += comment.find("*/").map_or(rest.len(), |length| length + 4);
            return Some((start, " "));
        }
        end += match rest.as_bytes() {
            [b'$', b'\'', _, b'\'', ..] => 4,
            _ if is_in_word(first) => rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        Some((start, &code[start..end]))
    })
}
