//! Rewrites the GLSL 1.20 and WebGL that ISF files are written in as GLSL 4.50 for Vulkan.

use std::collections::{HashMap, HashSet};

use super::{IsfProgram, tokens::Tokens};
use crate::import::glsl::TRANSPARENT_SLOT;

/// The prefix of a user's name that had to change.
pub const RENAMED: &str = "isf_own_";

/// Ordinary names in the older languages, and keywords in the new.
const RESERVED: &str = "active buffer coherent common filter input noperspective output partition patch precise readonly \
    resource restrict sample sampler samplerShadow shared smooth subroutine superp writeonly texture1D texture3D image1D \
    image2D image3D half fixed long short packed template this class union enum typedef namespace using cast sizeof \
    external interface public static inline noinline extern volatile unsigned goto asm";
/// Functions that sample an image. Images have one level, so further arguments change nothing.
const SAMPLING: &str = "texture texture2D textureCube textureLod texture2DLod textureCubeLod texture2DLodEXT \
    textureCubeLodEXT textureGrad texture2DGradEXT textureCubeGradEXT";
const PLAIN_TYPES: &str = "float int uint bool vec2 vec3 vec4 ivec2 ivec3 ivec4 bvec2 bvec3 bvec4 mat2 mat3 mat4";

/// A shader's code, and what `interface` needs to know of it.
pub struct Code {
    pub tokens: Tokens,
    /// The names that it declares at the top level, and so are not the host's to declare.
    pub own: HashSet<String>,
    /// Inputs and images whose names clash with a keyword or a function, and their new names.
    pub renamed: HashMap<String, String>,
    pub varyings: Vec<Varying>,
}

/// A variable that was declared `varying`, `in` or `out`, and has lost that qualifier.
pub struct Varying {
    pub name: String,
    pub glsl_type: String,
    /// `Some` for an array.
    pub length: Option<usize>,
    pub is_out: bool,
    /// The index of the comma or semicolon after it.
    pub end: usize,
}

fn is_one_of(words: &str, word: &str) -> bool {
    words.split(' ').any(|other| other == word)
}

pub fn for_vulkan(mut tokens: Tokens, program: &IsfProgram) -> Code {
    drop_qualifiers(&mut tokens);
    let mut tokens = tokens.retokenised();
    let renamed = rename(&mut tokens, program);
    let hosts = program.globals.iter().map(|global| &global.name).chain(&program.images);
    let hosts: HashSet<_> =
        hosts.map(|name| renamed.get(name).unwrap_or(name).as_str()).chain(["isf_FragNormCoord"]).collect();
    remove_loose_uniforms(&mut tokens, &hosts);
    let mut tokens = tokens.retokenised();
    resolve_image_sizes(&mut tokens, program);
    zero_initialise(&mut tokens);
    let mut tokens = tokens.retokenised();
    let (own, varyings) = globals(&mut tokens);
    Code { tokens, own, renamed, varyings }
}

/// Renames the function that is declared on `line`, and its calls from there on. False if there is none to rename.
pub fn rename_function(tokens: &mut Tokens, line: usize) -> bool {
    let names = tokens.items().into_iter().filter_map(|item| item.function);
    let names: Vec<_> = names.filter(|name| tokens.line(*name) <= line && tokens.at(*name) != "main").collect();
    // Several may share the line, and then each is tried in turn.
    let nearest = names.last().map(|name| tokens.line(*name));
    let is_next = |name: &usize| Some(tokens.line(*name)) == nearest && !tokens.at(*name).starts_with(RENAMED);
    let Some(first) = names.into_iter().find(is_next) else { return false };
    let name = tokens.at(first).to_owned();
    for index in first..tokens.all().end {
        if tokens.at(index) == name && tokens.is_call(index) {
            tokens.prepend(index, RENAMED);
        }
    }
    true
}

/// Precision is always high here, and locations are the host's to give.
fn drop_qualifiers(tokens: &mut Tokens) {
    for index in tokens.all() {
        let next = tokens.at(index + 1);
        let end = match tokens.at(index) {
            "precision" if is_one_of("lowp mediump highp", next) => tokens.find(index, &[";"]),
            "layout" if tokens.is_call(index) => tokens.find(index + 2, &[")"]),
            "lowp" | "mediump" | "highp" | "invariant" => index,
            "flat" | "smooth" | "noperspective" | "centroid" if is_one_of("varying in out", next) => index,
            _ => continue,
        };
        tokens.blank(index..end + 1);
    }
}

/// Replaces old built-in names, and renames the user's names that GLSL 4.50 reserves.
fn rename(tokens: &mut Tokens, program: &IsfProgram) -> HashMap<String, String> {
    let defined: HashSet<_> =
        tokens.items().iter().filter_map(|item| Some(tokens.at(item.function?).to_owned())).collect();
    let called: HashSet<_> =
        tokens.all().filter(|index| tokens.is_call(*index)).map(|index| tokens.at(index).to_owned()).collect();
    let hosts = || program.globals.iter().map(|global| &global.name).chain(&program.images);
    // An input called `mix` must not hide the function.
    let moves = |name: &&String| is_one_of(RESERVED, name) || is_one_of(SAMPLING, name) || called.contains(*name);
    let renamed: HashMap<_, _> = hosts().filter(moves).map(|name| (name.clone(), format!("{RENAMED}{name}"))).collect();
    for index in tokens.all() {
        let (word, is_call) = (tokens.at(index), tokens.is_call(index));
        let own = || format!("{RENAMED}{word}");
        let new = match word {
            "main" => own(),
            "vv_FragNormCoord" | "vv_vertShaderInit" => word.replacen("vv", "isf", 1),
            "gl_FragColor" => "isf_colors[0]".into(),
            "gl_FragData" => "isf_colors".into(),
            "gl_FragCoord" => "isf_pixel".into(),
            "gl_TexCoord" => "isf_places".into(),
            "gl_Vertex" => "ftransform()".into(),
            "gl_ModelViewProjectionMatrix" | "gl_ModelViewMatrix" | "gl_ProjectionMatrix" => "mat4(1.0)".into(),
            "MM_SHADER_THIS_NORM_PIXEL" | "MM_SHADER_NORM_PIXEL" if is_call => {
                let (function, comma) = (word.replacen("MM_SHADER", "IMG", 1), tokens.at(index + 2) != ")");
                tokens.set(index + 1, if comma { "(inputImage, " } else { "(inputImage" });
                function
            }
            "sampler2D" | "sampler2DRect" | "samplerCube" => "texture2D".into(),
            _ if is_one_of(RESERVED, word) => own(),
            _ if is_one_of(SAMPLING, word) && is_call && !defined.contains(word) => "isf_sample".into(),
            _ if is_one_of(SAMPLING, word) => own(),
            "texture2DRect" if !defined.contains(word) => "IMG_PIXEL".into(),
            "textureSize" | "texelFetch" | "normalize" if is_call && !defined.contains(word) => format!("isf_{word}"),
            _ if renamed.contains_key(word) && !is_call && tokens.before(index) != "." => own(),
            _ => continue,
        };
        tokens.set(index, new);
    }
    renamed
}

/// Vulkan has no loose uniforms. One that the host declares too is removed, and any other becomes a plain variable.
fn remove_loose_uniforms(tokens: &mut Tokens, hosts: &HashSet<&str>) {
    for item in tokens.items() {
        let start = item.span.start;
        if !is_one_of("uniform attribute varying in out", tokens.at(start)) {
            continue;
        }
        let (is_image, declarators) = (tokens.at(start + 1) == "texture2D", tokens.declarators(start + 2));
        let qualifier = if is_one_of("uniform attribute", tokens.at(start)) { "" } else { tokens.at(start) };
        let head = format!("{qualifier} {}", tokens.at(start + 1));
        if declarators.is_empty() {
            continue;
        }
        tokens.blank(start..start + 2);
        for declarator in declarators {
            let name = tokens.at(declarator.start).to_owned();
            if hosts.contains(name.as_str()) {
                tokens.blank(declarator.start..declarator.end + 1);
                continue;
            }
            let nothing = format!("layout(binding = {TRANSPARENT_SLOT}) uniform");
            tokens.prepend(declarator.start, &format!("{} {head} ", if is_image { &nothing } else { "" }));
            tokens.set(declarator.end, ";");
        }
    }
}

/// A target's size is known even in a pass that cannot read it.
fn resolve_image_sizes(tokens: &mut Tokens, program: &IsfProgram) {
    for index in tokens.all() {
        let word = tokens.at(index);
        if word == "IMG_SIZE" && tokens.is_call(index) {
            let size = format!("isf_size_{}", tokens.at(index + 2));
            if program.globals.iter().any(|global| global.name == size) {
                tokens.set(index, "");
                tokens.set(index + 2, size);
            }
        } else if let Some((image, part)) = word.strip_prefix('_').and_then(|rest| rest.rsplit_once('_')) {
            // What other hosts declare beside each image.
            let value = match part {
                "imgSize" => format!("IMG_SIZE({image})"),
                "imgRect" => format!("vec4(0.0, 0.0, IMG_SIZE({image}))"),
                "flip" => "false".into(),
                _ => continue,
            };
            if program.images.iter().any(|known| known == image) {
                tokens.set(index, value);
            }
        }
    }
}

/// As in WebGL, a variable starts at zero, and a function that reaches its end returns zero.
fn zero_initialise(tokens: &mut Tokens) {
    for item in tokens.items() {
        let Some((name, body)) = item.function.zip(item.body) else { continue };
        let (mut index, mut zeros) = (body, Vec::new());
        while index < item.span.end {
            if tokens.at(index) == "struct" {
                index = tokens.find(index, &[";"]);
            } else if is_one_of(PLAIN_TYPES, tokens.at(index)) && is_one_of("; { } (", tokens.before(index)) {
                let bare = tokens.declarators(index + 1).into_iter().filter(|declarator| declarator.len() == 1);
                zeros.extend(bare.map(|declarator| (declarator.end, format!(" = {}(0)", tokens.at(index)))));
            }
            index += 1;
        }
        zeros.iter().for_each(|(end, zero)| tokens.prepend(*end, zero));
        let result: Vec<_> =
            (item.span.start..name).map(|index| tokens.at(index)).filter(|word| *word != "const").collect();
        if result != ["void"] {
            let ending = format!("{} isf_result; return isf_result; ", result.join(" "));
            tokens.prepend(item.span.end - 1, &ending);
        }
    }
}

/// The names declared at the top level, and the varyings among them, which lose their qualifier.
fn globals(tokens: &mut Tokens) -> (HashSet<String>, Vec<Varying>) {
    let (mut own, mut varyings, mut constants) = (HashSet::new(), Vec::new(), HashMap::new());
    for item in tokens.items() {
        let start = item.span.start;
        let (is_varying, is_out) = (is_one_of("varying in out", tokens.at(start)), tokens.at(start) == "out");
        let first = start + 1 + usize::from(is_varying || tokens.at(start) == "const");
        own.extend(item.function.map(|name| tokens.at(name).to_owned()));
        for declarator in tokens.declarators(first).into_iter().filter(|_| item.function.is_none()) {
            let (name, number) = (tokens.at(declarator.start).to_owned(), tokens.at(declarator.start + 2));
            let number = number.parse().ok().or_else(|| constants.get(number).copied());
            constants.insert(name.clone(), number.unwrap_or_default());
            if is_varying {
                let (glsl_type, length) = (tokens.at(start + 1).into(), number.filter(|_| declarator.len() > 1));
                varyings.push(Varying { name: name.clone(), glsl_type, length, is_out, end: declarator.end });
            }
            own.insert(name);
        }
        if is_varying {
            tokens.set(start, "");
        }
    }
    (own, varyings)
}
