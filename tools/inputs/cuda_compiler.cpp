#include "tools/inputs/cuda_compiler.h"

#include "core/paths.h"
#include "core/process.h"
#include "driver/frames.h"
#include "reports/quoting.h"
#include "tools/common/files.h"
#include "tools/inputs/mirror.h"
#include "tools/inputs/stable_symbols.h"
#include "tools/project/line_information.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>

namespace warplint::tools {
namespace {

constexpr llvm::StringRef vendorFolders[] = {"_deps",      "third_party",   "third-party",
                                             "thirdparty", "3rdparty",      "external",
                                             "vendor",     "site-packages", "dist-packages"};

std::string summarise(llvm::StringRef diagnostics) {
  for (const llvm::StringRef line : llvm::split(diagnostics, '\n'))
    if (line.contains("error") || line.contains("fatal"))
      return "nvcc cannot compile the file: " + line.trim().str();
  return "nvcc cannot compile the file";
}

/// nvcc quotes whatever file an `#include` or a `#line` names.
std::string withoutQuotesOfOtherFiles(llvm::StringRef diagnostics, const std::string& folder) {
  const llvm::Regex headline(
      "^(.+)(\\([0-9]+\\)|:[0-9]+:[0-9]+): [a-z ]*(error|warning|note|remark)");
  std::string kept;
  std::string withheld;
  for (const llvm::StringRef line : llvm::split(diagnostics.rtrim('\n'), '\n')) {
    llvm::SmallVector<llvm::StringRef, 4> parts;
    if (!line.starts_with(" ") && headline.match(line, &parts)) {
      const std::string file = realPath(absolutePath(parts[1].str(), folder));
      const bool isSource = reports::isSourceFile(file) || !llvm::sys::fs::exists(file);
      if (!isSource && file != withheld)
        kept += parts[1].str() +
                ": error: this is no source file, so what nvcc says of it is left out\n";
      withheld = isSource ? "" : file;
    }
    if (withheld.empty())
      kept += line.str() + "\n";
  }
  return kept;
}

/// nvcc pastes its input's path, and the target of its links, into command lines for a shell. A
/// path that the shell would act on reaches the preprocessor through an `#include` instead.
std::string harmlessSource(const std::string& source, const ScratchFolder& scratch) {
  if (source.find_first_of("\"\n\\") != std::string::npos)
    throw Failure("nvcc cannot compile a file whose path holds a quote, backslash or line end");
  if ((source + realPath(source)).find_first_of("`$\"\n\\") == std::string::npos)
    return source;
  return scratch.write("unit.cu", "#include \"" + source + "\"\n");
}

/// nvcc splits the value of an `-X` flag at commas, takes off one backslash, and hands the rest to
/// a shell. It guards only the dollar sign.
std::string forwarded(llvm::StringRef word) {
  std::string quoted;
  for (const char letter : word) {
    if (!llvm::isAlnum(letter) && !llvm::StringRef("/._-$").contains(letter))
      quoted += letter == ',' ? "\\" : "\\\\";
    quoted += letter;
  }
  return quoted;
}

std::string findNvcc(const NvccCommand& command) {
  // A database that was made on another machine may name an nvcc that is not here.
  if (const std::optional<std::string> named = findProgram(command.program))
    return *named;
  if (const std::optional<std::string> found = findCudaProgram("nvcc"))
    return *found;
  throw Failure("nvcc is needed to compile this file, and is not on PATH or under CUDA_HOME; "
                "install the CUDA toolkit, or pass the PTX instead");
}

} // namespace

std::vector<std::string> prerequisitesOf(std::string_view rule, const std::string& folder) {
  std::vector<std::string> files;
  const llvm::StringRef list = llvm::StringRef(rule).split(": ").second;
  for (const std::string& file : splitWords(llvm::join(llvm::split(list, "\\\n"), " ")))
    files.push_back(file.starts_with('/') ? file : folder + "/" + file);
  return files;
}

CompileFailure::CompileFailure(const std::string& file, std::string diagnostics)
    : Failure(file, summarise(diagnostics)), diagnostics_(std::move(diagnostics)) {}

CudaCompiler::CudaCompiler(NvccCommand command, std::string architecture)
    : command_(std::move(command)), architecture_(std::move(architecture)) {
  command_.program = findNvcc(command_);
}

std::string CudaCompiler::compile(const EditedFiles& edited, std::vector<std::string> flags) {
  flags.insert(flags.end(), {"-arch=compute_" + architecture_, "-lineinfo", "-ptx"});
  std::string ptx = withStableSymbols(make(flags, edited));
  files_.merge(sourceFilesOf(ptx));
  return ptx;
}

Compilation CudaCompiler::compileAndDescribe() {
  const ScratchFolder scratch;
  // nvcc's own -MD would preprocess the file once more.
  std::vector<std::string> flags{"-Xcompiler", "-MD,-MF," + forwarded(scratch.write("read", ""))};
  // The front end writes the device code only along with the other two.
  for (const std::string name : {"gen_device_file_name", "gen_c_file_name", "stub_file_name"})
    flags.insert(flags.end(),
                 {"-Xcicc", "--" + name, "-Xcicc", forwarded(scratch.write(name, ""))});
  const auto start = std::chrono::steady_clock::now();
  return {compile({}, std::move(flags)), withStableSymbols(scratch.read("gen_device_file_name")),
          scratch.read("stub_file_name"), prerequisitesOf(scratch.read("read"), command_.folder),
          std::chrono::steady_clock::now() - start};
}

std::string CudaCompiler::buildError(const EditedFiles& edited) const {
  // Flags for the packer can name files to write, and have no say in whether the code builds.
  CudaCompiler builder = *this;
  std::vector<std::string>& flags = builder.command_.flags;
  const auto isForPacker = [](llvm::StringRef flag) {
    return flag.starts_with("-") && flag.ltrim('-').starts_with("Xfatbin");
  };
  for (auto flag = flags.begin(); (flag = llvm::find_if(flags, isForPacker)) != flags.end();)
    flags.erase(flag,
                flag + (flag->find('=') == std::string::npos && flag + 1 != flags.end() ? 2 : 1));
  const auto errorOf = [&](std::vector<std::string> goal, const EditedFiles& files) -> std::string {
    goal.emplace_back("-c");
    try {
      builder.make(goal, files);
    } catch (const CompileFailure& failure) {
      return failure.what();
    }
    return "";
  };
  // `-arch=sm_90a` also asks for plain compute_90, for which a file with wgmma cannot be built. Its
  // author then names just the architectures in the real build.
  if (!command_.targetFlags.empty())
    if (std::string error = errorOf(command_.targetFlags, edited);
        error.empty() || (!edited.empty() && errorOf(command_.targetFlags, {}).empty()))
      return error;
  std::vector<std::string> targets;
  for (const std::string& each :
       command_.architectures.empty() ? std::vector{architecture_} : command_.architectures)
    llvm::append_values(targets, "-gencode", "arch=compute_" + each + ",code=sm_" + each);
  return errorOf(targets, edited);
}

std::vector<std::string> CudaCompiler::includedFiles() const {
  const ScratchFolder scratch;
  std::vector<std::string> flags = command_.flags;
  flags.insert(flags.end(), {"-arch=compute_" + architecture_, "-M", "-x", "cu",
                             harmlessSource(command_.source, scratch)});
  return prerequisitesOf(runProgram(command_.program, flags, command_.folder).output,
                         command_.folder);
}

ProgramResult CudaCompiler::runWith(std::vector<std::string> before,
                                    const std::vector<std::string>& after, bool isHostOnly,
                                    const std::stop_token& stop) const {
  const ScratchFolder scratch;
  llvm::append_range(before, command_.flags);
  llvm::append_range(before, after);
  std::string source = harmlessSource(command_.source, scratch);
  if (isHostOnly)
    source =
        scratch.write("host.cu", "#ifndef __CUDA_ARCH__\n#include \"" + source + "\"\n#endif\n");
  before.insert(before.end(), {"-arch=compute_" + architecture_, "-x", "cu", source});
  return runProgram(command_.program, before, command_.folder, stop);
}

std::string CudaCompiler::run(const std::string& source, const std::string& folder,
                              std::vector<std::string> flags,
                              const std::vector<std::string>& goal) const {
  const ScratchFolder scratch;
  const std::string output = scratch.pathOf("output");
  llvm::append_range(flags, goal);
  flags.insert(flags.end(), {"-o", output, "-x", "cu", harmlessSource(source, scratch)});
  const ProgramResult result = runProgram(command_.program, flags, folder);
  if (result.status != 0)
    throw CompileFailure(shortPath(command_.source),
                         withoutQuotesOfOtherFiles(result.output + result.errors, folder));
  return readFile(output);
}

std::string CudaCompiler::make(const std::vector<std::string>& goal,
                               const EditedFiles& edited) const {
  if (edited.empty())
    return run(command_.source, command_.folder, command_.flags, goal);
  std::set<std::string> folders{command_.folder, parentOf(command_.source)};
  for (const std::string& file : files_)
    if (isOwnFile(file))
      folders.insert(parentOf(absolutePath(file)));
  for (const IncludePath& include : includesOf(command_))
    if (!include.system)
      folders.insert(include.path);
  EditedFiles normalised;
  for (const auto& [file, text] : edited)
    normalised[absolutePath(file)] = text;

  const Mirror mirror(normalised, std::move(folders));
  try {
    return mirror.restorePaths(run(mirror.pathOf(command_.source), mirror.pathOf(command_.folder),
                                   flagsUnder(mirror.pathOf(""), command_), goal));
  } catch (const CompileFailure& failure) {
    throw CompileFailure(failure.file(), mirror.restorePaths(failure.diagnostics()));
  }
}

bool CudaCompiler::isInProject(const std::string& file) const {
  // A submodule is a repository of its own.
  if (const std::optional<std::string> repository = repositoryOf(command_.source))
    return repositoryOf(file) == repository;
  const std::string home = parentOf(realPath(command_.source));
  const std::string here = realPath(".");
  return pathBelow(home, file) || pathBelow(parentOf(home) + "/include", file) ||
         (here != "/" && pathBelow(here, home) && pathBelow(here, file));
}

bool CudaCompiler::isOwnFile(const std::string& file) const {
  const std::string real = realPath(file);
  const std::string source = realPath(command_.source);
  if (real == source)
    return true;
  const auto isSystem = [&](const IncludePath& include) {
    return include.system && pathBelow(realPath(include.path), real);
  };
  const auto isVendored = [&](llvm::StringRef name) {
    const std::string part = ("/" + name + "/").str();
    return real.find(part) != std::string::npos && source.find(part) == std::string::npos;
  };
  return llvm::none_of(includesOf(command_), isSystem) && !driver::isLibraryFile(real) &&
         llvm::none_of(vendorFolders, isVendored) && isInProject(real);
}

} // namespace warplint::tools
