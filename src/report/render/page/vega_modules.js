// Debian ships Vega as separate AMD modules, without the bundle. The build wraps each one in a call
// of loadVegaModule, dependencies first.

const vegaModules = {};

function loadVegaModule(name, source) {
  const define = (dependencies, factory) => {
    vegaModules[name] = {};
    factory(
      ...dependencies.map(
        (dependency) => vegaModules[dependency === "exports" ? name : dependency],
      ),
    );
  };
  define.amd = true;
  source(define);
}
