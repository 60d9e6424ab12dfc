throw new Error('The engine is not built yet.');
