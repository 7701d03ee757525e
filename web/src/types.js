// What the show tells the page of itself.

/** @typedef {number | string} Arg */

/**
 * @typedef {object} Param
 * @property {string} name
 * @property {string} address
 * @property {string} type
 * @property {string} help
 * @property {number | number[]} [min] A point has two.
 * @property {number | number[]} [max]
 * @property {string} [curve]
 * @property {string} [unit]
 * @property {string[]} [choices]
 * @property {number[]} [values] What the choices of a menu stand for.
 * @property {number[][]} [lists] What each preset holds.
 * @property {boolean} [is_written] Whether the setlist gives it a value.
 */

/**
 * @typedef {object} Stage
 * @property {string} id
 * @property {string} effect
 * @property {string} description
 * @property {string} address
 * @property {boolean} is_listed Whether it can be moved, as `inject` and a layer cannot.
 * @property {string} chain
 * @property {string[] | null} pointer The addresses of x, y and the button.
 * @property {Param[]} params
 */

/**
 * @typedef {object} Modulation
 * @property {string} from
 * @property {string} to
 * @property {number} depth
 * @property {string | null} knob The address of its depth.
 * @property {boolean} is_own Whether the scene has it, and not the setlist.
 */

/**
 * @typedef {object} Layout
 * @property {number} setlist
 * @property {[number, string][]} setlists
 * @property {number} aspect
 * @property {string[]} scenes
 * @property {string} scene
 * @property {string[]} chains
 * @property {string[]} signals
 * @property {Param[]} globals
 * @property {Stage[]} stages
 * @property {Modulation[]} modulations
 */

/**
 * All that is not an address.
 * @typedef {object} State
 * @property {Layout} layout
 * @property {[number, number][]} shares Each scene that is alive, and its share of the picture.
 * @property {number | null} waiting
 * @property {(number | null)[]} thumbnails
 * @property {string | null} learning
 * @property {{ to: string, control: string, is_learned: boolean, waits_at: number | null }[]} mapped
 * @property {number[]} spectrum
 * @property {{ fps: number, frame_ms: number, worst_ms: number, dropped: number, late_frames: number, hears_sound: boolean, guard_acts: boolean, scale: number }} health
 * @property {string[]} errors
 * @property {string[]} notices They stay until they are dismissed.
 * @property {({ text: string, is_fresh: boolean } | null)[]} heard Sound, MIDI and OSC.
 * @property {{ text: string, is_bad: boolean } | null} note
 */

export {};
