# What the names in a program are taken to mean, where nothing better is known.
#
# A name is cut into words at underscores, other punctuation, digits and capitals. `match` says
# where one of `words` must stand: as the `first` or `last` word, `anywhere`, or as the whole
# `name`, letter for letter. An entry with an underscore is a run of words. `plural` also admits a
# final "s" or "es", and `joined_to` lists words that may be run together with it, in front.
conventions:
  # Loops
  loader:
    means: a data loader
    effect: A loop over it is one of steps, and a call that is given it runs a whole epoch.
    match: last
    words: [loader]
    joined_to: [data, train, traindata, test, testdata, val, valdata, valid, validation, eval, dev, batch, image]
  model_parts:
    means: a few parts of a model
    effect: A loop of unknown length over them is not hot.
    match: last
    words: [layers, heads, folds, scales, stages, hops, degree]
  agent_space:
    means: an agent's actions or observations
    effect: A loop of unknown length over them is not hot.
    words: [action_space, observation_space]
  epoch:
    means: an epoch
    effect: A loop that counts these, or calls one in code that cannot be read, is not hot.
    match: anywhere
    words: [epoch]
    plural: true
    joined_to: [n, num, max]
    unless: [per_epoch]
  whole_run:
    means: a pass over the data
    effect: In a loop of epochs, a call of it that cannot be read makes the loop slow.
    match: anywhere
    words: [train, run, learn, evaluate, validate]
  small_action:
    means: a single step or a note
    effect: A call of it is no epoch, whatever it is given.
    match: anywhere
    words: [step, batch, set, log, next]
  counter:
    means: a count of steps
    effect: A loop over it in a model's `forward` can be hot.
    words: [range, trange, count]
  loop_wrapper:
    means: a wrapper that keeps a loop's items
    effect: The loop is judged by what it wraps.
    words: [enumerate, tqdm, zip, iter]
  open_ended:
    means: a source of any number of items
    effect: A graph that such a loop keeps is a leak, unless the program trains.
    words: [glob, iglob, rglob, listdir, scandir, iterdir, count]
  many_items:
    means: the job's data, or its steps
    effect: A loop of unknown length that names it is taken to be long.
    match: anywhere
    words: [data, dataset, batch, sample, example, row, iterrows, itertuples, groupby, record, line, file, path, image, frame, text, sentence, doc, document, chunk, shard, stream, reader, step, iter, iteration, generation, request]
    plural: true
    joined_to: [n, num, max, read, time]
  sampler:
    means: many calls of a network
    effect: In a program on the GPU, a pause beside it is a note, unless it serves a request.
    words: [generate, p_sample_loop, ddim_sample_loop]
  per_sample:
    means: one number for each sample
    effect: Gathering it by concatenation is a note.
    match: anywhere
    words: [label, target, trg, y, gt, truth, id, pid, idx, index, indices, loss, reward]
    plural: true
    unless: [feature, features, feat, feats, embedding, embeddings, image, images, mask, masks, map, maps]
  prediction:
    means: a prediction
    effect: Gathered beside the labels, it is taken to have as few numbers as they do.
    match: anywhere
    words: [pred, predict, predicted, prediction, score, prob, logit]
    plural: true
  device:
    means: the device in use
    effect: A collection behind a test of it still runs on every step.
    match: anywhere
    words: [cuda, gpu, device, mps, xpu, available]
  clean_up:
    means: the freeing of memory
    effect: Alone behind a test that cannot be decided, it is taken to be rare.
    words: [collect, empty_cache, ipc_collect]
  class_scores:
    means: a use of scores for classes
    effect: What is gathered for it is taken to have few numbers for each sample.
    match: anywhere
    words: [softmax, accuracy, auc, f1, confusion, precision, recall]
  choice:
    means: the choice of one class
    effect: Its result has one number for each sample.
    words: [argmax, argmin]
  to_one_number:
    means: a reduction
    effect: Without an axis, its result is one number.
    words: [item, sum, mean, norm, max, min, std]
  same_numbers:
    means: a conversion, or a function of each number
    effect: Its result has as many numbers for each sample as its operand.
    words: [cpu, cuda, to, float, double, half, long, int, astype, numpy, detach, data, clone, copy, contiguous, view, reshape, flatten, ravel, squeeze, unsqueeze, tolist, array, asarray, tensor, as_tensor, from_numpy, sigmoid, softmax, log_softmax, exp, log, abs, round]
  normalisation:
    means: a layer that normalises
    effect: Its output is as wide as its input.
    match: anywhere
    words: [norm]
  convolution:
    means: a convolution
    effect: Its output is wide, and so is a choice for each of its pixels.
    match: first
    words: [conv]
  plot:
    means: the writing of a plot
    effect: A loop that calls it on every pass is not hot.
    words: [savefig]
  memory_gauge:
    means: a reading of the memory in use
    effect: What follows a test of it is rare.
    words: [virtual_memory, memory_info, memory_allocated, memory_reserved, mem_get_info]
  report:
    means: a message to the user
    effect: The statement is passed over, if it only formats values.
    words: [print, info, debug, warning, warn, error, set_description]
  formatting:
    means: the formatting of a value
    effect: A message may call it and still be passed over.
    words: [format, len, str, item, join, time, round, mean, sum]

  # Ranks
  rank:
    means: the rank
    effect: Where several ranks run, code behind a test of it runs once.
    pattern: "(?:get)?(?:(?:local|global|world|node|mpi|ddp|dist|my|proc|process|[a-z]*parallel))*(?:rank(?:id)?|processindex|ordinal|procid|localid)"
    examples: [rank, local_rank, get_rank, process_index]
  identity:
    means: the rank
    effect: Where several ranks run, code behind a test of it for zero, outside any loop, runs once.
    match: last
    words: [rank, id, idx, index, whoami, me, gpu, device, process, proc, worker, node, replica]
  first_rank:
    means: a test for the first rank
    effect: Where several ranks run, code behind it runs once.
    pattern: "is(?:local|global|world|node|mpi|ddp|dist|my|proc|process|[a-z]*parallel)*(?:main|master|chief|primary|leader|(?:rank|global|process)(?:zero|0)|firstrank)(?:process|proc|rank|worker|ordinal|node)?|(?:main|master|chief|primary|leader|(?:rank|global|process)(?:zero|0)|firstrank)(?:process|proc)"
    examples: [is_main_process, is_master, is_global_zero]
  first_rank_only:
    means: a decorator for the first rank alone
    effect: The function runs once.
    pattern: "(?:local|global|world|node|mpi|ddp|dist|my|proc|process|[a-z]*parallel)*(?:main|master|chief|primary|leader|(?:rank|global|process)(?:zero|0)|firstrank)(?:process|rank)?only|(?:run|only)?on(?:main|master|chief|primary|leader|(?:rank|global|process)(?:zero|0)|firstrank)(?:process)?"
    examples: [master_only, rank_zero_only, on_main_process]
  first_rank_first:
    means: a block that the first rank runs before the others
    effect: One rank does its work, and the others find a cache.
    match: last
    words: [main_process_first, main_first, master_first, one_rank_first, rank_0_first, zero_first, leader_first]
  joins_ranks:
    means: the start of distributed training
    effect: A script that also reads a launcher's variables is judged with a rank for each GPU.
    words: [init_process_group, init_distributed, DistributedDataParallel, DDP, set_device]
  starts_processes:
    means: the start of processes
    effect: A flag that keeps the script from calling it is raised to the number of GPUs.
    words: [Process, spawn, start_processes]
  waits_for_room:
    means: a wait for a running process to end
    effect: The loop around it keeps an unknown number of processes alive, and not all.
    match: first
    words: [wait, throttle, reap]

  # Files and their members
  setting_member:
    means: a small part of its file
    effect: Reading it is not given the size of the file.
    match: last
    plural: true
    words: [meta, metadata, info, config, header, version, shape, stat, count, mean, std, min, max,
      scale, class, categories, column, size, dim]
  count_member:
    means: a small part of its file
    effect: Reading it is not given the size of the file.
    match: first
    words: [n, num]
  label_member:
    means: a small part of its file
    effect: Reading it from an archive is not given the size of the file.
    match: last
    plural: true
    words: [label, y, id, idx, name, key, offset, length, len, split, fold, time, timestamp, date,
      lat, lon, latitude, longitude, filename, path]
  split:
    means: a split of the data
    effect: The word is left out when a member's name is judged.
    words: [train, val, valid, test]
  small_file:
    means: a small file
    effect: In Julia, a file of unknown size is not reported for being read again or by every worker.
    match: anywhere
    plural: true
    words: [conf, config, configuration, cfg, setting, param, parameter, hyperparam, hyperparameter,
      option, scenario, grid, design, meta, metadata, manifest, index, lookup, calib, calibration,
      prior, coef, coeff, coefficient, stat, statistics, small, tiny, vocab, vocabulary, label, class,
      classifier, model, weight, checkpoint, ckpt, state, best, policy, bin, threshold, constant,
      schema, mean, scale, scaler, stopword, template, seed]
  bulk_file:
    means: a file of many items
    effect: It is no small file, whatever other words its name has.
    match: last
    plural: true
    words: [data, image, sample, feature, embedding, record, frame, sequence, text, document, video,
      audio, graph, trajectories, event]
  data_file:
    means: the training data
    effect: In Julia, a file of unknown size is taken to be large.
    match: last
    words: [dataset, data_set, corpus, train, training, train_data, training_data, trainset, train_set,
      trainingset, training_set]
  config_flag:
    means: the flag that names a config file
    effect: Without a value, it gets the one that the project's pages pass to the script.
    match: anywhere
    plural: true
    words: [conf, config, configfile, configpath, configuration, cfg, hparam]
  opener:
    means: the opening of a file
    effect: What a loader's worker keeps of it is a handle, and no cache of samples.
    match: last
    words: [open, file, reader, connect, open_dataset, memory_map]
  image_library:
    means: a library of images
    effect: What it opens keeps its pixels, and so is a cache of samples.
    words: [Image]
  array_member:
    means: a member of an array
    effect: What was unpickled is an array, which a fork shares.
    words: [shape, dtype, ndim, astype, reshape, transpose, iloc, toarray]
  takes_array:
    means: a function of an array
    effect: What was unpickled is an array, which a fork shares.
    words: [from_numpy, fromarray]
  takes_text:
    means: a function of a string
    effect: The column that it is given holds Python objects.
    words: [open, imread, read_image, tokenizer, tokenize, encode, encode_plus]
  text_method:
    means: a method of a string
    effect: The column that it is called on holds Python objects.
    words: [lower, upper, strip, startswith, endswith, findall, tokenize]

  # Calls that have no model
  loader_class:
    means: a data loader
    effect: A class of this name that is given `num_workers=` starts that many workers.
    match: last
    words: [loader]
    unless: [thread, threaded]
  fit:
    means: a whole fit
    effect: The loops around it are not hot.
    words: [fit, fit_transform, fit_predict]
  run_length:
    means: the length of a whole fit
    effect: The loops around a call with this keyword are not hot.
    words: [epochs, num_epochs, n_epochs, max_epochs, total_timesteps]
  heavy_work:
    means: heavy work
    effect: A pool that is used only in passing beside it counts as one thread.
    match: first
    words: [predict, forecast, optimize, optimise, minimize, minimise, solve, simulate, transcribe]
  keeps:
    means: a method that keeps its arguments
    effect: A buffer that it is given cannot be reused.
    words: [append, appendleft, add, put, put_nowait, extend, insert, push, submit, setdefault,
      register_buffer, send, store, enqueue]
  freezes:
    means: the freezing of parameters
    effect: Only a network that an optimiser is given still makes autograd graphs.
    match: first
    words: [freeze]
  sets_threads:
    means: the setting of a thread count
    effect: The size of every pool that is loaded becomes unknown.
    match: anywhere
    words: [set_num_threads, setnumthreads]
  scheduler:
    means: the scheduling of a call
    effect: A collection that it is given paces a collector that was switched off.
    words: [signal, add_signal_handler, call_later, call_at, add_job, do, enter]
  timer:
    means: a timer
    effect: A collection that it is given paces a collector that was switched off.
    match: last
    words: [timer]
  task_decorator:
    means: the decorator of a queue's task
    effect: A worker runs the function for each task.
    words: [task, shared_task, actor]

  # What is done with an array that grows
  measure:
    means: a measure of an array
    effect: It does not need the array joined.
    words: [shape, size, numel, ndim, dim, empty, dtype, device, nelement]
  peek:
    means: a glance at a table
    effect: It does not need the table joined.
    words: [head, tail, info]
  tidy:
    means: a method that gives back all that it was given
    effect: The array goes on growing through it.
    words: [reset_index, astype, copy, contiguous]
  shrink:
    means: a part or a summary of an array
    effect: An array that is made from it does not grow.
    words: [iloc, loc, head, tail, drop, delete, narrow, mean, sum, max, min]
  blank:
    means: blank room
    effect: Joining it on when an array is full is no growth on every pass.
    match: first
    words: [zeros, empty, full, new_zeros, new_empty]
  token_choice:
    means: the choice of a token
    effect: A sequence that grows by it and is fed back is being generated, and is not reported.
    words: [argmax, multinomial, topk, max, sample, categorical]
  encoder:
    means: the encoding of a column
    effect: A loop that joins these side by side is over a few columns.
    words: [get_dummies, one_hot, to_categorical, fit_transform, transform]
  adder:
    means: a sum
    effect: A tensor among its terms is a running total.
    words: [add, sum, lerp]
  gradient_mode:
    means: a switch of gradients
    effect: A network whose code names it may give results without a graph.
    words: [no_grad, inference_mode, set_grad_enabled]
  plain_value:
    means: a value without a graph
    effect: A network that returns it gives results without a graph.
    words: [argmax, item, numpy, tolist, long, int, bool]

  # What a fix must know of the code around it
  pool_size:
    means: the size of a pool of threads or workers
    effect: A fix may change a count that is also given to a variable or a keyword of this name.
    pattern: \w*(numthreads|maxthreads|maximumthreads)|(dataloader|train|val|eval)?(numworkers|maxworkers|njobs|numproc|nthreads?|processes)
    examples: [MKL_NUM_THREADS, num_workers, n_jobs, dataloader_num_workers]
  sized_by_a_count:
    means: a call that makes or resizes a pool
    effect: A fix may change a count that is also given to it.
    match: last
    words: [pool, pool_executor, num_threads, interop_threads, threadpool_limits]
  holds_no_graph:
    means: a member of a tensor or a list that gives no autograd graph
    effect: A fix may detach a total that is used in this way.
    words: [item, detach, tolist, data, shape, size, dtype, device, ndim, numel, append, extend, clear]
  records_a_value:
    means: a call that prints, logs or converts a value
    effect: A fix may detach a total that is given to it.
    words: [print, float, int, bool, str, repr, len, format, isinstance, info, debug, warning, error, log, log_dict,
            log_metric, log_metrics, add_scalar, add_scalars, set_postfix, set_description, write]
  reduction:
    means: a Julia function that reads an array at once, and returns nothing that refers to it
    effect: A fix may give it a view in place of a copy.
    words: [sum, prod, maximum, minimum, extrema, mean, std, var, median, norm, dot, count, any, all, argmax, argmin,
            findmax, findmin, length, cor, cov, logsumexp]
  writes_nothing:
    means: another Julia function that changes no array
    effect: A view may be in use while it is called.
    words: [abs, abs2, sqrt, exp, log, log1p, sin, cos, tanh, min, max, clamp, size, axes, eachindex, enumerate, zip,
            pairs, isnan, isfinite, float, round, floor, ceil, zero, one, println, print]
  checkpoint:
    means: a checkpoint, or a folder of them
    effect: "`perflint tune` hides such a file or folder from its trials, so that none resumes from it."
    match: anywhere
    plural: true
    words: [checkpoint, ckpt, chkpt, snapshot]
  saved_state:
    means: the saved state of a training run
    effect: "`perflint tune` hides a file of weights with such a name from its trials."
    match: anywhere
    plural: true
    words: [last, latest, best, resume, model, weight, state, optimizer, epoch]
