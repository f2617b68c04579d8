# Reports the collector's pauses, and the lines that set them off, to `perflint watch`.
#
# A finalizer that renews itself runs just after each collection, on the stack of the allocation
# that caused it. So the agent needs no task, timer or signal, and leaves the random streams alone.
Base.Experimental.@optlevel 0

const SPOOL = get(ENV, "PERFLINT_WATCH", "")
const AGENT = @__FILE__
const LIBRARIES = String[joinpath.(DEPOT_PATH, "packages"); dirname(Sys.STDLIB)]
const DEPTH = 4
const MOST_SITES = 64
const OWN_LINES = Dict{Any,Vector{String}}()  # by instruction, as JSON
const SITES = Dict{String,Vector{Float64}}()  # by stack: pauses, bytes allocated and kept, time
# Pauses, bytes allocated and bytes live at the last collection; the longest pause; the
# agent's own time; when it last wrote; whether it is still wanted; that collection's time.
const LAST = Float64[Base.gc_time_ns() / 1e9, 0, Base.gc_live_bytes(), 0, 0, 0, 1, time_ns() / 1e9]
const BEFORE = LAST[1]
const BEGAN = LAST[8]
const BUSY = Threads.Atomic{Int}(0)

function quoted(text::String)
    out = UInt8[0x22]
    for byte in codeunits(text)
        (byte == 0x22 || byte == 0x5c) && push!(out, 0x5c)
        push!(out, max(byte, 0x20))
    end
    return String(push!(out, 0x22))
end

function own_lines(@nospecialize(instruction))
    lines = String[]
    for frame in Base.StackTraces.lookup(instruction)
        path = String(frame.file)
        (frame.from_c || frame.line < 1 || !isabspath(path) || path == AGENT) && continue
        occursin("/julia/stdlib/", path) && continue
        any(folder -> startswith(path, folder), LIBRARIES) && continue
        if ccall(:access, Cint, (Cstring, Cint), path, 0) == 0
            push!(lines, string("[", quoted(path), ",", frame.line, "]"))
        end
    end
    return lines
end

function own_stack()
    lines = String[]
    for instruction in backtrace()
        haskey(OWN_LINES, instruction) || (OWN_LINES[instruction] = own_lines(instruction))
        for line in OWN_LINES[instruction]
            line in lines || length(lines) == DEPTH || push!(lines, line)
        end
    end
    length(OWN_LINES) > 50_000 && empty!(OWN_LINES)
    return join(lines, ",")
end

whole(number::Float64) = string(round(Int64, max(number, 0.0)))
seconds(number::Float64) = whole(number * 1e6) * "e-6"

function object_bytes()
    now = Base.gc_num()
    objects = now.malloc + now.realloc + now.poolalloc + now.bigalloc
    return Base.gc_total_bytes(now) / max(objects, 1)
end

# Through the C library: Julia's own files may switch tasks, which a finalizer must not.
function report()
    sites = String[]
    for (stack, site) in SITES
        kept = whole(site[3])
        push!(sites, join(String["{\"stack\":[", stack, "],\"gc_seconds\":", seconds(site[1]),
            ",\"gained\":", whole(site[2]), ",\"held\":", kept, ",\"last\":", kept,
            ",\"cpu\":", seconds(site[4]), ",\"peak\":", kept, "}"]))
    end
    text = join(String["{\"runtime\":\"Julia ", string(VERSION.major), ".", string(VERSION.minor),
        "\",\"program\":", quoted(isempty(PROGRAM_FILE) ? "" : abspath(PROGRAM_FILE)),
        ",\"gc_seconds\":", seconds(LAST[1] - BEFORE), ",\"gc_longest\":", seconds(LAST[4]),
        ",\"collections\":", string(Base.gc_num().pause), ",\"agent_cpu\":", seconds(LAST[5]),
        ",\"cpu\":", seconds(LAST[8] - BEGAN), ",\"object_bytes\":", whole(object_bytes()),
        ",\"counts\":[{\"kind\":\"default\",\"label\":\"Julia\",\"name\":\"JULIA_NUM_THREADS\",",
        "\"stack\":[],\"value\":", string(Threads.nthreads()), "}],\"sites\":[", join(sites, ","), "]}"])
    path = string(SPOOL, "/", getpid())
    file = ccall(:fopen, Ptr{Cvoid}, (Cstring, Cstring), path * ".part", "w")
    file == C_NULL && return LAST[7] = 0.0
    written = ccall(:fputs, Cint, (Cstring, Ptr{Cvoid}), text, file) >= 0
    if ccall(:fclose, Cint, (Ptr{Cvoid},), file) == 0 && written
        ccall(:rename, Cint, (Cstring, Cstring), path * ".part", path * ".json")
    end
    return LAST[6] = time_ns() / 1e9
end

function account()
    began = time_ns() / 1e9
    paused, live = Base.gc_time_ns() / 1e9, Float64(Base.gc_live_bytes())
    allocated = Float64(Base.gc_total_bytes(Base.gc_num()))
    stack = own_stack()
    haskey(SITES, stack) || length(SITES) < MOST_SITES || (stack = "")
    haskey(SITES, stack) || (SITES[stack] = zeros(4))
    site = SITES[stack]
    site[1] += paused - LAST[1]
    site[2] += allocated - LAST[2]
    site[3] += live - LAST[3]
    site[4] += began - LAST[8]
    LAST[4] = max(LAST[4], paused - LAST[1])
    LAST[1], LAST[2], LAST[3], LAST[8] = paused, allocated, live, began
    began > LAST[6] + 0.5 && report()
    LAST[5] += time_ns() / 1e9 - began
end

function guarded(@nospecialize(action))
    Threads.atomic_cas!(BUSY, 0, 1) == 0 || return
    try
        Base.disable_sigint(action)
    catch failure
        # Julia would drop an interrupt that reaches a finalizer, so it is sent again.
        failure isa InterruptException ? ccall(:raise, Cint, (Cint,), 2) : (LAST[7] = 0.0)
    finally
        BUSY[] = 0
    end
end

function collected(_)
    LAST[7] == 0 && return
    guarded(account)
    finalizer(collected, Ref(0))
    return
end

if !isempty(SPOOL) && !Sys.iswindows()
    guarded(report)
    finalizer(collected, Ref(0))
    atexit(() -> (guarded(report); LAST[7] = 0.0; nothing))
end
