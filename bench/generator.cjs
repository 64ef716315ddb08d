let count = 0;
exports.utf8 = (size, callback) => callback(null, String(count++).padEnd(size, 'x'));
