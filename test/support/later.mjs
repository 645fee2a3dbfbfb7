// Loaded before the program, it moves that process's clock.
const now = Date.now;
Date.now = () => now() + Number(process.env.LATER_MS);
