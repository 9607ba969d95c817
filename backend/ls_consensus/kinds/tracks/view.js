// Tracks: the frames on which each person and the gold follow each object, drawn as segments are.

views.tracks = (holder, part, task) => views.regions(holder, part, task);
