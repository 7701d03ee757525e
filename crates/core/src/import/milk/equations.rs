//! Compiles and runs a preset's equations, within a budget.

use std::{marker::PhantomData, sync::Arc};

use bytemuck::Pod;
use lactea_eel::{CompileError, Context, GlobalMemory, Program, Var};
use lactea_preset::{code_lines, strip_linefeeds_and_comments};

use super::{file::MilkFile, rewrite::rewritten};
use crate::{diagnostic::Diagnostic, files::digest};

/// Work is counted in the characters of code that have run. Each takes about a nanosecond.
const START_UP_LOOPS: f64 = 300e6;
const STEP_LOOPS: f64 = 20e6;
const MIN_STEP_LOOPS: f64 = 100e3;
const STEP_RUNS: f64 = 30e6;
/// Deeper expressions would need more stack than the performance thread has.
const MAX_DEPTH: u32 = 400;

/// The work that equations may still do.
#[derive(Clone, Copy)]
pub struct Budget {
    /// For the rounds of loops.
    loops: f64,
    /// For running code at all: once for each vertex, point or instance.
    runs: f64,
    /// What `loops` was at the start.
    allowed: f64,
}

impl Budget {
    pub const START_UP: Self = Self { loops: START_UP_LOOPS, runs: STEP_RUNS, allowed: START_UP_LOOPS };
    pub const STEP: Self = Self { loops: STEP_LOOPS, runs: STEP_RUNS, allowed: STEP_LOOPS };

    /// The budget of the next step. Loops that had to be cut get less each time, so that they do not slow the show for long.
    pub fn next(self) -> Self {
        let allowed = (self.allowed * if self.loops < 1e3 { 0.25 } else { 1.05 }).clamp(MIN_STEP_LOOPS, STEP_LOOPS);
        Self { loops: allowed, allowed, ..Self::STEP }
    }
}

/// Numbers that go in and out of a `Scope` together.
pub trait Variables: Pod {
    /// One for each `f64` in it, in order.
    fn names() -> Vec<String>;
}

/// Where the numbers of a `T` are in one `Scope`.
pub struct Slots<T>(Vec<Var>, PhantomData<T>);

/// One block of equations, compiled for a `Scope`.
pub struct Code {
    program: Program,
    length: f64,
    fuel: Var,
}

/// A set of variables, with its own `megabuf`. The scopes of a preset share `gmegabuf`, the registers and `rand`.
pub struct Scope(Context);

impl Code {
    pub fn is_empty(&self) -> bool {
        self.program.is_empty()
    }
}

impl Scope {
    pub fn new(memory: &Arc<GlobalMemory>) -> Self {
        let mut context = Context::new(memory.clone());
        context.set_max_depth(MAX_DEPTH);
        Self(context)
    }

    pub fn slots<T: Variables>(&mut self) -> Slots<T> {
        Slots(T::names().iter().map(|name| self.0.var(name)).collect(), PhantomData)
    }

    pub fn set<T: Pod>(&mut self, slots: &Slots<T>, values: &T) {
        let numbers: &[f64] = bytemuck::cast_slice(std::slice::from_ref(values));
        slots.0.iter().zip(numbers).for_each(|(slot, number)| self.0.set(*slot, *number));
    }

    /// A number that is not finite reads as 0.
    pub fn get<T: Pod>(&self, slots: &Slots<T>) -> T {
        let mut values = T::zeroed();
        let numbers: &mut [f64] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut values));
        for (number, slot) in numbers.iter_mut().zip(&slots.0) {
            *number = Some(self.0.get(*slot)).filter(|value| value.is_finite()).unwrap_or(0.0);
        }
        values
    }

    /// `lines` are the values of the keys that start with `key`.
    pub fn compile(&mut self, file: &MilkFile, key: &str, lines: &str) -> Result<Code, Diagnostic> {
        // As in MilkDrop, the lines are joined without a space, so a name may run on into the next.
        let lines: Vec<_> = code_lines(lines).map(strip_linefeeds_and_comments).collect();
        let code = lines.concat();
        let locate = |error: CompileError| file.error(key, line_of(&lines, error.column as usize), error.message);
        let program = self.0.compile(&code).map_err(locate)?;
        // The code cannot contain its own hash, and so cannot refill its fuel.
        let fuel = format!("fuel{:x}", digest(&code));
        let program = match rewritten(&code, &fuel, file.expects_whole_rand) {
            same if same == code => program,
            changed => self.0.compile(&changed).map_err(|error| file.error(key, 0, error.message))?,
        };
        Ok(Code { program, length: code.len() as f64, fuel: self.0.var(&fuel) })
    }

    /// Does nothing once the budget is used up.
    pub fn run(&mut self, code: &Code, budget: &mut Budget) {
        if code.length <= budget.runs {
            budget.runs -= code.length;
            self.0.set(code.fuel, budget.loops);
            self.0.run(&code.program);
            budget.loops = self.0.get(code.fuel);
        }
    }
}

/// The index of the line that has an `offset` into the joined `lines`. An error at their end lies where a bracket was left open.
fn line_of(lines: &[String], offset: usize) -> usize {
    let (mut end, mut open) = (0, Vec::new());
    for (index, line) in lines.iter().enumerate() {
        end += line.len();
        if offset < end {
            return index;
        }
        line.matches(['(', ')']).for_each(|bracket| if bracket == "(" { open.push(index) } else { _ = open.pop() });
    }
    open.pop().unwrap_or(lines.len().saturating_sub(1))
}
