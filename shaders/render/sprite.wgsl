// A soft particle, with its emitter's look applied. Those of all emitters share one table.

const SPRITE_ENTRIES = 2u;

// As `Drawing` numbers them.
const GLOW = 0u;
const SMOKE = 1u;
const STREAK = 2u;

// A sprite's four half floats of colour are followed by four more numbers of 16 bits. The last is
// its kind and, above that, its wisps. The others are a streak's tail as half floats, or else its
// turn, its chance and how far its noise has drifted, each as a share.
